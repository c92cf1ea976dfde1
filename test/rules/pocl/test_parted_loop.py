from ..control import (
    LOOPS,
    WORK,
    call,
    do_while,
    either,
    everyday_kernels,
    helper,
    jump_if,
    lines,
    when,
)
from ..shapes import BARRIER, findings, module
from .trust import Trust


class PartedLoop(Trust):
    rule = "parted-loop"

    def test_everyday_kernels_stay(self):
        self.subtests(everyday_kernels(), self.assert_untouched)

    def test_before_a_barrier_or_a_uniform_loop(self):
        for loop in LOOPS:
            for after in (BARRIER, do_while("%y")):
                self.assert_trust_ends(do_while("%y", loop("%x", WORK), after, BARRIER))

    def test_an_outermost_loop_goes_behind_a_gate(self):
        for after in (BARRIER, do_while("%y")):
            body = lines(do_while("%x", name="loop"), after, "OpStore %own %loop_next")
            out = self.rewrite(body)
            self.assertNotIn("%uchar", out)
            self.assert_shape(
                out,
                """$gate = OpLabel
                $zero = OpBitwiseAnd %uint _ _
                $never = OpINotEqual %bool $zero %uint_0
                OpBranchConditional $never $join $header
                $header = OpLabel
                OpPhi %uint %uint_0 $gate $next $latch
                OpBranchConditional _ $header $join
                $join = OpLabel
                $last = OpPhi %uint $next $latch _ $gate
                OpStore _ $last""",
            )

    def test_a_uniform_value_from_the_loop_rules_a_gate_out(self):
        loop = do_while("%x", "%twice = OpIAdd %uint %y %y")
        self.assert_trust_ends(lines(loop, BARRIER, "OpStore %own %twice"))

    def test_each_of_several_loops_gets_its_own(self):
        loops = [loop("%x", WORK) for loop in LOOPS]
        self.assertEqual(self.rewrite(lines(*loops, BARRIER)).count("OpBitwiseAnd"), 3)

    def test_a_loop_inside_an_if_or_with_two_exits_gets_none(self):
        self.assert_trust_ends(lines(when("%uniform", do_while("%x", WORK)), BARRIER))
        loop = do_while("%x", jump_if("%uniform", "%loop_end"), name="loop")
        self.assert_trust_ends(lines(loop, BARRIER))

    def test_in_a_helper(self):
        self.assert_trust_ends(do_while("%y", call(), BARRIER), functions=helper(do_while("%x")))

    def test_it_needs_a_barrier_and_a_loop_that_all_enter(self):
        self.assert_untouched(do_while("%x", WORK))
        self.assert_untouched(lines(either("%c", do_while("%x"), ""), BARRIER))
        self.assert_untouched(lines(when("%c", call()), BARRIER), functions=helper(do_while("%x")))

    def test_trust_ends_once_for_both_rules(self):
        found = findings(
            module(do_while("%x", do_while("%y"))), *self.only(), "--enable=uniform-loop"
        )
        self.assertEqual([each["rule"] for each in found], ["uniform-loop"])
