from ..shapes import Shapes, module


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
            """$r = OpExtInst %v4double _ fmod _ $b
            $is_below = OpFOrdLessThan %v4bool $r $zero
            $is_above = OpFOrdGreaterThan %v4bool $r $zero
            $is_negative = OpFOrdLessThan %v4bool $b $zero
            $differ = OpSelect %v4bool $is_negative $is_above $is_below
            $s = OpFAdd %v4double $r $b
            OpSelect %v4double $differ $s $r""",
        )

    def test_integer_remainders_stay(self):
        self.assert_untouched("%r = OpSMod %uint %x %y")

    def test_fast_math_does_not_move_to_the_expansion(self):
        for opcode in ("OpFRem", "OpFMod"):
            out = self.rewrite(
                f"%r = {opcode} %float %f %f", notes="OpDecorate %r FPFastMathMode NSZ"
            )
            self.assertNotIn("FPFastMathMode", out)

    def test_a_type_that_opencl_lacks(self):
        head = 'OpCapability VectorAnyINTEL\nOpExtension "SPV_INTEL_vector_compute"'
        binary = module("%r = OpFRem %v5float %null_v5float %null_v5float", head=head)
        self.assert_reported("no fmod", binary)
