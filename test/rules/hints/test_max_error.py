from ..shapes import Shapes


class MaxError(Shapes):
    rule = "max-error"
    loses = True

    def bounded(self, operation, ulps):
        return {
            "body": f"%r = {operation}",
            "head": 'OpCapability FPMaxErrorINTEL\nOpExtension "SPV_INTEL_fp_max_error"',
            "notes": f"OpDecorate %r FPMaxErrorDecorationINTEL {ulps}",
        }

    def test_opencls_own_bounds_go(self):
        for bound in (("OpFDiv %float %f %f", 2.5), ("OpExtInst %float %cl sqrt %f", 3)):
            self.assertNotIn("INTEL", self.rewrite(**self.bounded(*bound)))

    def test_halves_have_tighter_ones(self):
        self.assertNotIn("INTEL", self.rewrite(**self.bounded("OpFDiv %half %half_1 %half_3", 1)))

    def test_tighter_ones_stay(self):
        for bound in (("OpFDiv %float %f %f", 1), ("OpExtInst %float %cl sin %f", 3)):
            self.assert_left("more than OpenCL", **self.bounded(*bound))
