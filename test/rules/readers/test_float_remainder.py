from ..shapes import Shapes


class FloatRemainder(Shapes):
    rule = "float-remainder"

    def test_frem(self):
        self.assert_shape(
            self.rewrite("%r = OpFRem %float %f %float_3"), "OpExtInst %float _ fmod _ %float_3"
        )

    def test_fmod_of_vectors_compares_signs(self):
        out = self.rewrite("%r = OpFMod %v4double %undef_v4double %null_v4double", version="1.0")
        self.assert_shape(
            out,
            "$r = OpExtInst %v4double _ fmod _ $b\n$s = OpFAdd %v4double $r $b\nOpSelect %v4double _ $s $r",
        )

    def test_integer_remainders_stay(self):
        self.assert_untouched("%r = OpSMod %uint %x %y")
