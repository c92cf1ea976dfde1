from ..control import WORK, call, do_while, exported, helper, lines, when
from ..shapes import BARRIER, Shapes

CELL = {"globals": "%cell = OpVariable %local_uint Workgroup", "notes": 'OpName %cell "cell"'}
READ, USE, WRITE = "%r = OpLoad %uint %cell Aligned 4", "OpStore %out %r", "OpStore %cell %x"
VARIABLE = "%v = OpVariable %private_uint Function"


class BarrierLoad(Shapes):
    rule = "barrier-load"

    def assert_pinned(self, *body, of="%cell", **kwargs):
        self.assert_shape(
            self.rewrite(lines(*body), **CELL | kwargs),
            f"""$square = OpIMul %uint $zero $zero
            $ones = OpNot %uint $square
            $loaded = OpLoad %uint {of} Aligned 4
            OpExtInst %uint _ u_min $loaded $ones""",
        )

    def assert_stays(self, *body):
        self.assert_untouched(lines(*body), **CELL)

    def test_before_a_barrier_in_its_block_or_a_later_one(self):
        self.assert_pinned(READ, BARRIER, WRITE, USE)
        self.assert_pinned(READ, when("%c", WORK), when("%c", WORK), BARRIER, WRITE, USE)
        self.assert_pinned(do_while("%y", BARRIER, WRITE, READ), USE)

    def test_the_barrier_the_load_or_the_write_in_a_helper(self):
        self.assert_pinned(READ, call(), WRITE, USE, functions=helper(BARRIER))
        self.assert_pinned(READ, BARRIER, call(), USE, functions=helper(WRITE))
        reads = helper(READ, "OpReturnValue %r", returns="uint")
        self.assert_pinned(call(returns="uint"), BARRIER, WRITE, functions=reads)

    def test_the_caller_of_an_exported_function_may_write(self):
        parts = exported(BARRIER, "%r = OpLoad %uint %own Aligned 4")
        self.assert_pinned(parts.pop("body"), of="_", **parts)

    def test_a_uniform_loop_counts_as_a_barrier(self):
        self.assert_pinned(READ, WRITE, do_while("%y"), USE)
        self.assert_stays(READ, WRITE, when("%c", do_while("%y"), USE))

    def test_with_no_barrier_the_only_write_is_harmless(self):
        self.assert_stays(READ, do_while("%y"), "OpStore %cell %r")
        self.assert_pinned(READ, do_while("%y", "OpStore %cell %r"))

    def test_each_kind_of_read(self):
        for read, pinned in {
            "%p = OpBitcast %local_v2half %cell\n%r = OpLoad %v2half %p": """$r = OpLoad %v2half _
                $bits = OpBitcast %v2ushort $r
                $same = OpExtInst %v2ushort _ u_min $bits _
                OpBitcast %v2half $same""",
            "%p = OpBitcast %local_pair %cell\n%r = OpLoad %pair %p": "OpLoad _ _ Volatile",
            "OpCopyMemory %v %cell": "OpCopyMemory _ %cell Volatile",
            "OpCopyMemorySized %v %cell %ulong_4": "OpCopyMemorySized _ %cell %ulong_4 Volatile",
            "%r = OpExtInst %v2uint %cl vloadn %id %cell 2": """$r = OpExtInst %v2uint _ vloadn _ %cell 2
                OpStore $variable $r Volatile
                OpStore $variable $r Volatile
                OpLoad %v2uint $variable Volatile""",
        }.items():
            self.assert_shape(self.rewrite(lines(VARIABLE, read, BARRIER, WRITE), **CELL), pinned)

    def test_a_volatile_read_keeps_a_private_variable_whole(self):
        table = "%t = OpVariable %private_a8_uint Function"
        store = "%p = OpAccessChain %private_uint %t %x\nOpStore %p %y"
        self.assert_shape(
            self.rewrite(
                lines(VARIABLE, table, "OpCopyMemorySized %v %t %ulong_4", BARRIER, store)
            ),
            """$moved = OpPtrAccessChain _ _ _
            $same = OpBitcast _ $moved
            OpCopyMemorySized _ $same %ulong_4 Volatile""",
        )

    def test_private_variables_count_if_they_stay_in_memory(self):
        rest = "OpStore %v %x", "%r = OpLoad %uint %p Aligned 4", BARRIER, "OpStore %v %y", USE
        other = VARIABLE.replace("%v", "%w")
        self.assert_pinned(VARIABLE, other, "%p = OpSelect %private_uint %c %v %w", *rest, of="_")
        self.assert_stays(VARIABLE, "%p = OpCopyObject %private_uint %v", *rest)

    def test_loads_that_cannot_go_wrong_stay(self):
        self.assert_stays(WRITE, BARRIER, READ, USE)
        self.assert_stays(READ, BARRIER, USE)
        self.assert_stays("OpCopyMemory %out %cell", BARRIER, WRITE)
        self.assert_stays(READ, WRITE, USE)
        self.assert_stays(READ.replace("Aligned", "Volatile|Aligned"), BARRIER, WRITE, USE)
