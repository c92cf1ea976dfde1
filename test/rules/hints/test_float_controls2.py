from ..shapes import Shapes


class FloatControls2(Shapes):
    rule = "float-controls2"
    loses = True

    head = 'OpCapability FloatControls2\nOpExtension "SPV_KHR_float_controls2"'
    add = "%r = OpFAdd %float %f %f"

    def test_permissions_go(self):
        notes = """OpExecutionModeId %k FPFastMathDefault %float %uint_65536
            OpDecorate %r FPFastMathMode NSZ|AllowContract|AllowReassoc|AllowTransform"""
        out = self.rewrite(
            self.add, "%uint_65536 = OpConstant %uint 65536", head=self.head, notes=notes
        )
        self.assertNotRegex(out, "ontrols2|ExecutionMode")
        self.assert_shape(out, "OpDecorate _ FPFastMathMode NSZ")

    def test_contraction_stays_forbidden(self):
        for notes in (
            "OpExecutionModeId %k FPFastMathDefault %float %uint_2",
            "OpDecorate %r FPFastMathMode NSZ",
        ):
            self.assertIn("ContractionOff", self.rewrite(self.add, head=self.head, notes=notes))

    def test_an_undeclared_default(self):
        notes = "OpExecutionModeId %k FPFastMathDefault %float %uint_2"
        self.assertIn("ContractionOff", self.repair("FloatControls2", self.add, notes=notes))

    def test_core_fast_math_stays(self):
        self.assert_untouched(self.add, notes="OpDecorate %r FPFastMathMode NSZ")
