from ..shapes import Shapes


class SignedModulo(Shapes):
    rule = "signed-modulo"

    def test_divisors_that_may_be_negative(self):
        for operands in (
            "%uint %x %y",
            "%uint %x %uint_4294967289",
            "%v2ushort %null_v2ushort %undef_v2ushort",
        ):
            self.assert_shape(
                self.rewrite(f"%r = OpSMod {operands}"),
                """$r = OpSRem _ _ $d
                $x = OpBitwiseXor _ $r $d
                OpSLessThan _ $x $zero
                OpINotEqual _ $r $zero
                $sum = OpIAdd _ $r $d
                OpSelect _ _ $sum $r""",
            )

    def test_a_positive_literal_stays(self):
        self.assert_untouched("%r = OpSMod %uint %x %uint_7")
