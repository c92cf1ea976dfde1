"""The rules for kernels that Intel's CPU runtime does not vectorize, or should not."""

from ..control import WORK, built_in, call, helper, leave_if, lines, two_entry_loop, when
from ..shapes import BARRIER, Shapes

GROUPS = {"head": "OpCapability Groups"}
BROADCAST = "%got = OpGroupBroadcast %uint %uint_3 %x %uint_0\nOpStore %own %got"
ENDLESS = """$endless = OpLabel
    OpLoad %uint _ Volatile
    OpBranch $endless"""


def trap(*body):
    return leave_if("%c", *body, by="OpUnreachable")


class DeadEnds(Shapes):
    rule = "dead-ends"

    def test_a_trap_in_the_kernel_or_a_helper_returns(self):
        self.assertNotIn("OpUnreachable", self.rewrite(lines(BROADCAST, trap(WORK)), **GROUPS))
        out = self.rewrite(lines(BROADCAST, call()), functions=helper(trap(WORK)), **GROUPS)
        self.assertNotIn("OpUnreachable", out)

    def test_a_built_in_or_a_required_size_counts_as_use(self):
        for parts in (
            built_in("SubgroupLocalInvocationId"),
            {
                "head": "OpCapability SubgroupDispatch",
                "notes": "OpExecutionMode %k SubgroupSize 8",
            },
        ):
            self.assertNotIn("OpUnreachable", self.rewrite(trap(WORK), **parts))

    def test_near_misses_stay(self):
        self.assert_untouched(lines(BARRIER, trap(WORK)))
        self.assert_untouched(lines(BROADCAST, trap()), **GROUPS)


class LoneSubGroups(Shapes):
    rule = "lone-sub-groups"

    def test_a_broadcast_keeps_its_value(self):
        self.assert_shape(
            self.rewrite(BROADCAST, **GROUPS),
            """$alone = OpIEqual %bool _ %uint_1
            $together = OpGroupBroadcast %uint %uint_3 $x %uint_0
            OpSelect %uint $alone $x $together""",
        )

    def test_an_exclusive_scan_gives_its_identity(self):
        identities = {"IAdd": 0, "UMax": 0, "UMin": 2**32 - 1, "SMin": 2**31 - 1, "SMax": 2**31}
        for name, identity in identities.items():
            scan = f"%got = OpGroup{name} %uint %uint_3 ExclusiveScan %x"
            self.assert_shape(self.rewrite(scan, **GROUPS), f"OpSelect %uint _ %uint_{identity} _")

    def test_the_identities_of_floats(self):
        head = "OpCapability GroupNonUniformArithmetic"
        for name, identity in {"FMul": "1", "FMin": "0x1p+128", "FMax": "-0x1p+128"}.items():
            body = f"""%real = OpConvertUToF %float %x
                %got = OpGroupNonUniform{name} %float %uint_3 ExclusiveScan %real"""
            self.assertIn(f"OpConstant %float {identity}\n", self.rewrite(body, head=head))

    def test_near_misses_stay(self):
        self.assert_untouched(BROADCAST.replace("%uint_3", "%uint_2"), **GROUPS)
        self.assert_untouched("%got = OpGroupIAdd %uint %uint_3 InclusiveScan %x", **GROUPS)

    def test_an_odd_built_in_is_reported(self):
        self.assert_left(
            "SubgroupMaxSize", BROADCAST, **built_in("SubgroupMaxSize", "ulong"), **GROUPS
        )


class TangledLoops(Shapes):
    rule = "tangled-loops"

    def test_each_return_gets_an_endless_loop(self):
        out = self.rewrite(lines(leave_if("%c"), two_entry_loop(WORK, WORK)))
        self.assert_shape(out, ENDLESS)
        self.assertEqual(out.count("OpShiftRightLogical"), 2)

    def test_reads_of_local_memory_become_volatile(self):
        body = lines(two_entry_loop(WORK, WORK), BARRIER, "%read = OpLoad %uint %shared")
        out = self.rewrite(body, globals="%shared = OpVariable %local_uint Workgroup")
        self.assert_shape(out, "$shared = OpVariable _ Workgroup\nOpLoad %uint $shared Volatile")

    def test_core_instructions_work_in_a_sub_group_of_one(self):
        out = self.rewrite(lines(BROADCAST, two_entry_loop(WORK, WORK)), **GROUPS)
        self.assert_shape(out, ENDLESS)

    def test_other_sub_group_instructions_are_reported(self):
        body = lines("%elected = OpGroupNonUniformElect %bool %uint_3", two_entry_loop(WORK, WORK))
        self.assert_left("need the vectorizer", body, head="OpCapability GroupNonUniform")


class TangledBarriers(Shapes):
    rule = "tangled-barriers"

    def test_a_divergent_return_after_a_conditional_barrier(self):
        body = lines(when("%uniform", BARRIER, leave_if("%c", WORK)), WORK)
        self.assert_shape(self.rewrite(body), ENDLESS)

    def test_near_misses_stay(self):
        self.assert_untouched(lines(when("%uniform", BARRIER, when("%c", WORK)), WORK))
        self.assert_untouched(lines(BARRIER, when("%uniform", leave_if("%c", WORK)), WORK))
