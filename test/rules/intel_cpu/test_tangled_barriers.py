from ..control import WORK, do_while, leave_if, lines, when
from ..shapes import BARRIER, Shapes
from .scalar import ENDLESS


class TangledBarriers(Shapes):
    rule = "tangled-barriers"

    def test_a_divergent_return_after_a_conditional_barrier(self):
        body = lines(when("%uniform", BARRIER, leave_if("%c", WORK)), WORK)
        self.assert_shape(self.rewrite(body), ENDLESS)

    def test_a_barrier_that_may_be_skipped_in_a_divergent_loop_with_several_exits(self):
        body = do_while("%x", when("%uniform", BARRIER), leave_if("%uniform", WORK))
        self.assert_shape(self.rewrite(body), ENDLESS)
        self.assert_untouched(do_while("%x", BARRIER, leave_if("%uniform", WORK)))
        self.assert_untouched(do_while("%y", when("%uniform", BARRIER), leave_if("%uniform", WORK)))

    def test_near_misses_stay(self):
        self.assert_untouched(lines(when("%uniform", BARRIER, when("%c", WORK)), WORK))
        self.assert_untouched(lines(BARRIER, when("%uniform", leave_if("%c", WORK)), WORK))
