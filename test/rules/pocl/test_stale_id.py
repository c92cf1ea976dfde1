import re

from ..control import WORK, built_in, call, do_while, for_loop, helper, imported, lines, when
from ..shapes import BARRIER, Shapes, findings, module

SOMETIMES = when("%uniform", BARRIER)
STALE = lines(BARRIER, SOMETIMES, "")


class StaleId(Shapes):
    rule = "stale-id"

    def test_the_id_is_computed_from_new_or_old_variables(self):
        local = built_in("LocalInvocationId", "v3ulong")
        names = "WorkgroupId WorkgroupSize NumWorkgroups GlobalSize GlobalOffset LocalInvocationId"
        for options in ({}, {"version": "1.0"}, local, local | {"version": "1.0"}):
            out = self.rewrite(STALE, **options)
            loads = "".join(
                f"${name} = OpLoad %v3ulong " + re.findall(rf"(%\w+) BuiltIn {name}", out)[0] + "\n"
                for name in names.split()
            )
            self.assertEqual(out.count(" BuiltIn "), 7)
            self.assert_shape(
                out,
                f"""{loads}$next = OpIAdd %v3ulong $WorkgroupId _
                $is_last = OpIEqual %v3bool $next $NumWorkgroups
                $from_end = OpISub %v3ulong $GlobalSize $WorkgroupSize
                $from_start = OpIMul %v3ulong $WorkgroupId $WorkgroupSize
                $start = OpSelect %v3ulong $is_last $from_end $from_start
                $first = OpIAdd %v3ulong $start $GlobalOffset
                $id = OpIAdd %v3ulong $first $LocalInvocationId
                OpCompositeExtract %ulong $id 0""",
            )

    def test_one_dimension_through_a_pointer_or_an_import(self):
        lane = (
            "%p = OpInBoundsAccessChain %input_uint %ids_variable %uint_1\n%row = OpLoad %uint %p"
        )
        ask = "%row = OpFunctionCall %uint %import %uint_1"
        for read, parts in ((lane, {}), (ask, imported("_Z13get_global_idj", "uint", "uint"))):
            self.assert_shape(
                self.rewrite(f"{STALE}{read}\nOpStore %out %row", bits=32, **parts),
                "$ids = OpIAdd %v3uint _ _\n$row = OpCompositeExtract %uint $ids 1\nOpStore _ $row",
            )

    def test_a_read_in_a_helper(self):
        out = self.rewrite(STALE + call(), functions=helper("%all = OpLoad %v3ulong %ids_variable"))
        self.assertEqual(out.count("OpSelect %v3ulong"), 2)

    def test_a_uniform_loop_counts_as_a_barrier(self):
        body = lines(call(), SOMETIMES)
        self.assertIn("GlobalOffset", self.rewrite(body, functions=helper(do_while("%y"))))
        self.assert_untouched(body, functions=helper(WORK))

    def test_a_branch_after_the_only_barrier(self):
        self.assertIn("GlobalOffset", self.rewrite(lines(SOMETIMES, when("%uniform", WORK))))

    def test_one_barrier_or_certain_ones_stay(self):
        self.assert_untouched(SOMETIMES)
        self.assert_untouched(lines(BARRIER, WORK, BARRIER))
        self.assert_untouched(lines(BARRIER, do_while("%y", BARRIER), when("%c", WORK)))

    def test_a_branch_after_a_conditional_barrier(self):
        out = self.rewrite(lines(BARRIER, when("%uniform", WORK, BARRIER), when("%c", WORK)))
        self.assertIn("BuiltIn NumWorkgroups", out)

    def test_an_arm_that_stores_before_it_waits_stays(self):
        self.assert_untouched(lines(BARRIER, when("%uniform", WORK, BARRIER)))
        self.assertIn("GlobalOffset", self.rewrite(lines(BARRIER, for_loop("%y", BARRIER))))

    def test_an_iteration_that_may_skip_a_barrier(self):
        body = lines(BARRIER, for_loop("%y", for_loop("%y", WORK, BARRIER)))
        self.assertIn("GlobalOffset", self.rewrite(body))

    def test_a_steered_kernel_needs_no_other_cure(self):
        found = findings(module(STALE + do_while("%x", do_while("%y"), BARRIER)), "--target=pocl")
        self.assertEqual({each["rule"] for each in found} - {"parted-loop"}, {"barrier-tail"})

    def test_what_cannot_be_computed_is_reported(self):
        self.assert_left("three size_t", STALE, **built_in("LocalInvocationId"))
        linear = "%n = OpLoad %ulong %built_in"
        self.assert_left("linear id", STALE + linear, **built_in("GlobalLinearId", "ulong"))
        lane = "%p = OpInBoundsAccessChain %input_ulong %ids_variable %y\n%n = OpLoad %ulong %p"
        self.assert_left("which dimension", STALE + lane)
