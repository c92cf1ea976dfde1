from ..control import WORK, built_in, do_while, jump_if, leave_if, lines, when
from ..shapes import BARRIER, Shapes

EARLY_RETURN = when("%uniform", leave_if("%c", WORK)) + "\n" + WORK


class MixedJoins(Shapes):
    rule = "mixed-joins"

    def test_a_divergent_return_inside_a_uniform_if(self):
        out = self.rewrite(EARLY_RETURN)
        self.assert_shape(
            out,
            """$zero = OpBitwiseAnd %uint _ _
            $never = OpINotEqual %bool $zero %uint_0
            $test = OpLogicalNotEqual %bool _ $never
            OpBranchConditional $test _ _""",
        )
        self.assertEqual(out.count("OpLogicalNotEqual"), 1)

    def test_nested_code_branches_of_one_kind_or_a_barrier_stay(self):
        self.assert_untouched(when("%uniform", when("%c", WORK)))
        self.assert_untouched(when("%uniform", do_while("%x", WORK)))
        self.assert_untouched(when("%uniform", leave_if("%uniform", WORK)) + "\n" + WORK)
        self.assert_untouched(when("%c", leave_if("%c", WORK)) + "\n" + WORK)
        self.assert_untouched(when("%uniform", BARRIER, leave_if("%c", WORK)) + "\n" + WORK)

    def test_a_lone_branch_stays_even_if_it_does_not_look_divergent(self):
        ticket = """%ticket = OpAtomicIAdd %uint %out %uint_1 %uint_0 %uint_1
            %is_first = OpIEqual %bool %ticket %uint_0
            """
        self.assert_untouched(ticket + when("%is_first", WORK))

    def test_the_branches_that_lead_to_those_count_too(self):
        inner = when("%uniform", jump_if("%c", "%last")), WORK, "OpBranch %last\n%last = OpLabel"
        out = self.rewrite(when("%uniform", *inner))
        self.assertEqual(out.count("OpLogicalNotEqual"), 2)

    def test_uniform_branches_that_only_some_work_items_reach(self):
        def leap(*between):
            jumps = jump_if("%uniform", "%to"), *between
            return lines(
                *jumps, "OpBranch %past\n%to = OpLabel", WORK, "OpBranch %past\n%past = OpLabel"
            )

        self.assertIn(
            "OpLogicalNotEqual", self.rewrite(leap(when("%c", jump_if("%uniform", "%to"))))
        )
        self.assert_untouched(when("%c", leap(jump_if("%uniform", "%to"))))

    def test_a_test_of_one_id_less_another_may_be_uniform(self):
        first = """%again = OpCompositeExtract %ulong %ids 0
            %base = OpISub %ulong %id %again
            %is_first = OpIEqual %bool %base %ulong_0
            """
        out = self.rewrite(first + when("%is_first", leave_if("%c", WORK)) + "\n" + WORK)
        self.assertIn("OpLogicalNotEqual", out)

    def test_an_odd_local_id_is_reported(self):
        self.assert_left("three size_t", EARLY_RETURN, **built_in("LocalInvocationId"))
