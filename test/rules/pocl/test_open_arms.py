from ..control import WORK, call, do_while, either, exported, helper, jump_if, leave_if, lines, when
from ..shapes import BARRIER, Shapes, findings, module

TAIL = when("%uniform", BARRIER, when("%c", WORK))


class OpenArms(Shapes):
    rule = "open-arms"

    def assert_closed(self, barriers, *args, **kwargs):
        self.assertEqual(self.rewrite(*args, **kwargs).count(BARRIER), barriers)
        found = findings(module(*args, **kwargs), "--target=pocl:6.0")
        self.assertNotIn("barrier-tail", [each["rule"] for each in found])

    def test_an_arm_ends_with_a_barrier(self):
        self.assert_closed(2, TAIL)
        self.assert_closed(2, call(), functions=helper(TAIL))

    def test_the_other_arm_and_nested_ones(self):
        self.assert_closed(2, either("%uniform", BARRIER, when("%c", WORK)))
        self.assert_closed(3, when("%uniform", TAIL, when("%c", WORK)))

    def test_values_meet_at_the_new_end(self):
        body = f"""OpBranch %test
            %test = OpLabel
            OpBranchConditional %uniform %arm %join
            %arm = OpLabel
            {BARRIER}
            OpBranchConditional %c %join %more
            %more = OpLabel
            OpBranch %join
            %join = OpLabel
            %value = OpPhi %uint %uint_1 %test %uint_2 %arm %uint_3 %more
            OpStore %own %value"""
        self.assert_shape(
            self.rewrite(body),
            f"""$end = OpLabel
            $inside = OpPhi %uint %uint_2 _ %uint_3 _
            {BARRIER}
            OpPhi %uint %uint_1 _ $inside $end""",
        )

    def test_an_arm_with_several_returns(self):
        self.assert_closed(2, leave_if("%uniform", BARRIER, leave_if("%c"), WORK))

    def test_an_arm_in_a_loop_is_left_to_barrier_tail(self):
        self.assert_untouched(do_while("%y", TAIL))
        self.assert_untouched(do_while("%y", call()), functions=helper(TAIL))

    def test_no_barrier_goes_where_only_some_work_items_may_come(self):
        beside = either("%uniform", BARRIER, when("%c", WORK))
        self.assert_untouched(call(), functions=helper(beside))
        self.assert_untouched(**exported(beside))
        shared = either(
            "%uniform", lines(BARRIER, jump_if("%c", "%shared")), jump_if("%c", "%shared")
        )
        self.assert_untouched(
            lines(
                shared, "OpBranch %last\n%shared = OpLabel", WORK, "OpBranch %last\n%last = OpLabel"
            )
        )
