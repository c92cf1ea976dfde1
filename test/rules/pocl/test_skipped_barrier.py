from ..control import LOOPS, WORK, call, do_while, helper, leave_if, lines, when
from ..shapes import BARRIER, Shapes, findings, module


def sometimes():
    return when("%uniform", BARRIER)


class SkippedBarrier(Shapes):
    rule = "skipped-barrier"

    def assert_hidden(self, loops, *args, **kwargs):
        before = self.rewrite(do_while("%x", sometimes())).count("Volatile") - 1
        self.assertEqual(self.rewrite(*args, **kwargs).count("Volatile") - before, loops)
        found = findings(module(*args, **kwargs), "--target=pocl")
        self.assertEqual([each for each in found if each["left_because"]], [])
        self.assertIn("barrier-tail", [each["rule"] for each in found])

    def test_the_values_go_through_both_entries(self):
        self.assert_shape(
            self.rewrite(do_while("%x", sometimes())),
            """$gate = OpLabel
            $first = OpPhi %uint %uint_0 _
            OpBranchConditional _ $detour $header
            $latch = OpLabel
            $next = OpPhi %uint $first $detour _ _
            OpLoad %uint _ Volatile
            $header = OpLabel
            OpPhi %uint $first $gate $next $latch""",
        )

    def test_each_loop_around_the_barrier_and_no_other(self):
        for loop in LOOPS:
            self.assert_hidden(1, loop("%x", sometimes(), do_while("%y", WORK)))
        self.assert_hidden(2, do_while("%x", do_while("%y", sometimes())))
        self.assert_hidden(2, do_while("%x", call()), functions=helper(do_while("%y", sometimes())))

    def test_near_misses_stay(self):
        self.assert_untouched(do_while("%y", sometimes()))
        before = module(lines(do_while("%x", leave_if("%c")), BARRIER))
        self.assertEqual(findings(before, *self.only()), [])
