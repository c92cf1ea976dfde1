from ..control import LOOPS, WORK, built_in, do_while, in_helper, jump_if, leave_if, when
from ..shapes import BARRIER, Shapes


class MixedExits(Shapes):
    rule = "mixed-exits"

    def assert_disguised(self, *args, tests=1, **kwargs):
        out = self.rewrite(*args, **kwargs)
        self.assert_shape(
            out,
            """OpDecorate $variable BuiltIn LocalInvocationId
            OpLoad %v3ulong $variable
            $zero = OpBitwiseAnd %uint _ _
            $never = OpINotEqual %bool $zero %uint_0
            $test = OpLogicalNotEqual %bool _ $never
            OpBranchConditional $test _ _""",
        )
        self.assertEqual(out.count("OpLogicalNotEqual"), tests)

    def test_a_uniform_exit_beside_a_divergent_one(self):
        for loop in LOOPS:
            self.assert_disguised(loop("%y", jump_if("%c", "%loop_end"), name="loop"))
        self.assert_disguised(do_while("%x", leave_if("%uniform", WORK)))
        self.assert_disguised(**in_helper(do_while("%y", leave_if("%c", WORK))))

    def test_an_exit_from_an_inner_loop_counts_for_both(self):
        self.assert_disguised(do_while("%y", do_while("%y", leave_if("%c", WORK))), tests=2)

    def test_a_uniform_test_on_the_way_to_an_exit(self):
        self.assert_disguised(do_while("%x", when("%uniform", leave_if("%c", WORK))))

    def test_one_exit_exits_of_one_kind_or_a_barrier_stay(self):
        self.assert_untouched(do_while("%x", do_while("%y", WORK)))
        self.assert_untouched(do_while("%y", leave_if("%uniform", WORK)))
        self.assert_untouched(do_while("%x", leave_if("%c", WORK)))
        self.assert_untouched(do_while("%y", BARRIER, leave_if("%c", WORK)))

    def test_an_odd_local_id_is_reported(self):
        body = do_while("%y", leave_if("%c", WORK))
        self.assert_left("three size_t", body, **built_in("LocalInvocationId"))
