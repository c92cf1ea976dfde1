from ..shapes import Shapes, helper


class DontInline(Shapes):
    rule = "dont-inline"
    loses = True

    def test_only_called_functions_change(self):
        functions = helper("g", "DontInline|Pure") + helper("h", "DontInline")
        self.assert_shape(
            self.rewrite("%r = OpFunctionCall %uint %g %x", functions=functions),
            "OpFunction %uint Pure _\nOpFunction %uint DontInline _",
        )
