import re

from ..control import WORK, call, do_while, exported, helper, lines, when
from ..shapes import BARRIER, Shapes, legalize, module

CELL = {"globals": "%cell = OpVariable %local_uint Workgroup", "notes": 'OpName %cell "cell"'}
READ, USE, WRITE = "%r = OpLoad %uint %cell Aligned 4", "OpStore %out %r", "OpStore %cell %x"
VARIABLE = "%v = OpVariable %private_uint Function"


class BarrierLoad(Shapes):
    rule = "barrier-load"

    def assert_pinned(self, *body, of="%cell", **kwargs):
        self.assert_shape(
            self.rewrite(lines(*body), **CELL | kwargs),
            f"""$ones = OpNot %uint _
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
        parts = exported(BARRIER, "%r = OpLoad %uint %own Aligned 4", "OpStore %own %r")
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
            "OpCopyMemorySized %v %cell %ulong_4 Aligned 4": """$r = OpLoad %uint _ Aligned 4
                $same = OpExtInst %uint _ u_min $r _
                OpStore _ $same Aligned 4""",
            "%r = OpExtInst %v2uint %cl vloadn %id %cell 2": """$r = OpExtInst %v2uint _ vloadn _ %cell 2
                OpStore $variable $r Volatile
                OpStore $variable $r Volatile
                OpLoad %v2uint $variable Volatile""",
        }.items():
            kind = re.search(r"%r = \w+ (%\w+)", read)
            use = f"%o = OpBitcast %global_{kind[1][1:]} %out\nOpStore %o %r" if kind else ""
            body = lines(VARIABLE, read, BARRIER, WRITE, use)
            self.assert_shape(self.rewrite(body, **CELL), pinned)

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

    def test_a_pin_that_keeps_a_variable_in_memory_puts_its_loads_at_risk(self):
        callee = """%copies = OpFunction %void None %fn_void__private_uint
            %from = OpFunctionParameter %private_uint
            %copies_entry = OpLabel
            %to = OpVariable %private_uint Function
            OpCopyMemorySized %to %from %ulong_4
            OpReturn
            OpFunctionEnd"""
        body = f"""{VARIABLE}
            %t = OpVariable %private_a8_uint Function
            %p = OpAccessChain %private_uint %t %x
            OpStore %p %y
            OpStore %v %x
            %first = OpFunctionCall %void %copies %p
            %second = OpFunctionCall %void %copies %v
            %r = OpLoad %uint %v Aligned 4"""
        self.assert_pinned(body, BARRIER, "OpStore %v %y", USE, of="_", functions=callee)

    def test_private_variables_count_if_they_stay_in_memory(self):
        rest = "OpStore %v %x", "%r = OpLoad %uint %p Aligned 4", BARRIER, "OpStore %v %y", USE
        other = VARIABLE.replace("%v", "%w")
        self.assert_pinned(VARIABLE, other, "%p = OpSelect %private_uint %c %v %w", *rest, of="_")
        self.assert_stays(VARIABLE, "%p = OpCopyObject %private_uint %v", *rest)

    def test_a_variable_that_only_an_inlined_helper_gets_stays(self):
        def parts(control):
            return f"""%reads = OpFunction %uint {control} %fn_uint__private_uint
                %pointer = OpFunctionParameter %private_uint
                %start = OpLabel
                %value = OpLoad %uint %pointer Aligned 4
                OpReturnValue %value
                OpFunctionEnd"""

        read = "%r = OpFunctionCall %uint %reads %v"
        body = lines(VARIABLE, "OpStore %v %x", read, BARRIER, "OpStore %v %y", USE)
        self.assert_untouched(body, functions=parts("None"))
        self.assert_pinned(body, of="_", functions=parts("DontInline"))

    def test_a_value_that_is_used_up_before_the_write_stays(self):
        twice = "%t = OpIAdd %uint %r %r"
        self.assert_stays(READ, twice, "OpStore %out %t", BARRIER, WRITE)
        self.assert_pinned(READ, twice, BARRIER, WRITE, "OpStore %out %t")
        self.assert_pinned(READ, twice, WRITE, "OpStore %out %t", BARRIER)
        self.assert_pinned(READ, when("%c", USE), BARRIER, WRITE)

    def test_a_stored_value_that_a_later_load_may_get(self):
        again = "%again = OpLoad %uint %out Volatile"
        self.assert_pinned(READ, USE, do_while("%y"), again, BARRIER, WRITE)
        self.assert_stays(READ, USE, do_while("%y"), BARRIER, WRITE, again)
        restrict = CELL["notes"] + "\nOpDecorate %out FuncParamAttr NoAlias"
        self.assert_pinned(READ, USE, BARRIER, WRITE, again, notes=restrict)

    def test_the_factors_of_a_product_that_is_a_call_stay(self):
        def product(factors):
            return f"""%p = OpBitcast %local_float %cell
                %a = OpLoad %float %p
                %b = OpLoad %float %p
                %sum = OpExtInst %float %cl fma {factors}
                {BARRIER}
                OpStore %p %sum"""

        self.assert_stays(product("%a %b %f"))
        self.assertEqual(self.rewrite(product("%a %float_1 %b"), **CELL).count("u_min"), 2)

    def test_pocl_before_7_repeats_no_load(self):
        binary = module(lines(READ, BARRIER, WRITE, USE), **CELL)
        self.assertEqual(legalize(binary, "--target=pocl:6.0"), binary)
        self.assertNotEqual(legalize(binary, "--target=pocl:7.1"), binary)

    def test_loads_that_cannot_go_wrong_stay(self):
        self.assert_stays(WRITE, BARRIER, READ, USE)
        self.assert_stays(READ, BARRIER, USE)
        self.assert_stays("OpCopyMemory %out %cell", BARRIER, WRITE)
        self.assert_stays(READ, WRITE, USE)
        self.assert_stays(READ.replace("Aligned", "Volatile|Aligned"), BARRIER, WRITE, USE)
