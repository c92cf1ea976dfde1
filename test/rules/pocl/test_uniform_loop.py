from ..control import (
    LOOPS,
    WORK,
    built_in,
    call,
    do_while,
    either,
    everyday_kernels,
    exported,
    helper,
    in_helper,
    jump_if,
    lines,
    two_entry_loop,
    when,
)
from .trust import Trust


class UniformLoop(Trust):
    rule = "uniform-loop"
    nested = do_while("%x", do_while("%y", WORK))

    def test_everyday_kernels_stay(self):
        self.subtests(everyday_kernels(), self.assert_untouched)

    def test_inside_a_divergent_loop(self):
        self.assert_trust_ends(self.nested)
        for loop in LOOPS:
            self.assert_trust_ends(do_while("%x", loop("%y", WORK)))

    def test_a_loop_with_two_entries_may_become_a_plain_one(self):
        self.assert_trust_ends(two_entry_loop(WORK, WORK))

    def test_in_helpers_and_exported_functions(self):
        self.assert_trust_ends(do_while("%x", call()), functions=helper(do_while("%uint_999")))
        self.assert_trust_ends(**in_helper(self.nested))
        self.assert_trust_ends(**exported(self.nested))

    def test_behind_a_uniform_or_a_divergent_test(self):
        self.assert_trust_ends(
            lines(jump_if("%uniform", "%guard_then"), when("%c", do_while("%y"), name="guard"))
        )

    def test_before_a_divergent_end_of_its_side(self):
        self.assert_trust_ends(either("%uniform", lines(do_while("%y"), when("%c", WORK)), WORK))

    def test_a_bound_that_only_pocl_may_take_for_uniform(self):
        atomic = "%n = OpAtomicIAdd %uint %out %uint_1 %uint_0 %uint_0\n"
        self.assert_trust_ends(atomic + do_while("%n", WORK))
        size = "%n = OpLoad %uint %built_in\n"
        self.assert_trust_ends(size + do_while("%n", WORK), **built_in("SubgroupSize"))
        self.assert_trust_ends(size + do_while("%x", do_while("%n")), **built_in("SubgroupSize"))

    def test_loops_that_are_judged_rightly_stay(self):
        self.assert_untouched(do_while("%y", do_while("%x")))
        self.assert_untouched(either("%c", do_while("%y"), ""))
        self.assert_untouched(when("%c", call()), functions=helper(do_while("%y")))
        self.assert_untouched(lines(do_while("%x"), do_while("%y")))

    def test_an_odd_local_id_is_reported(self):
        self.assert_left("three size_t", self.nested, **built_in("LocalInvocationId"))
