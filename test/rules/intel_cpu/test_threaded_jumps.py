from ..control import WORK, call, do_while, helper, lines, switch, when
from ..shapes import Shapes

PHI = lines(when("%uniform", name="a"), "%n = OpPhi %uint %uint_1 %a_if %x %a_then")
VARIABLE = lines(
    "%kept = OpVariable %private_uint Function\nOpStore %kept %uint_1",
    when("%uniform", "OpStore %kept %x"),
    "%n = OpLoad %uint %kept",
)
IF_ODD = lines(
    "%bit = OpBitwiseAnd %uint %n %uint_1\n%odd = OpINotEqual %bool %bit %uint_0",
    when("%odd", WORK),
)


class ThreadedJumps(Shapes):
    rule = "threaded-jumps"

    def test_a_test_is_compared_with_an_opaque_zero(self):
        for choice in (PHI, VARIABLE):
            self.assert_shape(
                self.rewrite(lines(choice, IF_ODD)),
                """$zero = OpShiftRightLogical %uint _ %uint_2
                $number = OpSelect %uint _ %uint_1 %uint_0
                $test = OpINotEqual %bool $number $zero
                OpBranchConditional $test _ _""",
            )

    def test_a_selector_is_flipped(self):
        out = self.rewrite(lines(PHI, switch("%n", WORK, "")))
        self.assert_shape(out, "$selector = OpBitwiseXor %uint _ _\nOpSwitch $selector _ 1 _")

    def test_a_uniform_test_or_one_that_cannot_fold_stays(self):
        self.assert_untouched(lines(PHI.replace("%x", "%y"), IF_ODD))
        self.assert_untouched(lines(PHI, IF_ODD.replace("%uint_1", "%x")))

    def test_a_loop_exit_stays(self):
        loop = do_while("%y", WORK, name="l").replace("Conditional %l_again", "Conditional %more")
        self.assert_untouched(lines(PHI, "%more = OpULessThan %bool %n %uint_9", loop))

    def test_a_constant_argument_still_folds(self):
        calls = lines(call(), call().replace("%x", "%uint_1"))
        self.assert_untouched(calls, functions=helper(IF_ODD.replace("%n ", "%x ")))
