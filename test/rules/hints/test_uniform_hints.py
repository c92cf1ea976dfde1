from ..shapes import Shapes


class UniformHints(Shapes):
    rule = "uniform-hints"
    loses = True

    def test_both_decorations_go(self):
        notes = "OpDecorate %y Uniform\nOpDecorateId %uniform UniformId %uint_2"
        out = self.rewrite("", head="OpCapability UniformDecoration", notes=notes, version="1.6")
        self.assertNotIn("Uniform", out)
