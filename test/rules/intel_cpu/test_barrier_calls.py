from ..control import WORK, call, helper, lines
from ..shapes import BARRIER, Shapes


class BarrierCalls(Shapes):
    rule = "barrier-calls"

    def test_a_barrier_in_the_function_or_in_its_callee(self):
        inner = helper(BARRIER, name="inner")
        for body in (BARRIER, call("inner")):
            out = self.rewrite(call(), functions=lines(inner, helper(body, control="DontInline")))
            self.assert_shape(out, "OpFunction _ Inline _")

    def test_other_functions_stay(self):
        self.assert_untouched(lines(BARRIER, call()), functions=helper(WORK, control="DontInline"))
        self.assert_untouched(call(), functions=helper(BARRIER))
