from ..shapes import Shapes


class ModeIds(Shapes):
    rule = "mode-ids"

    sizes = "%n = OpSpecConstant %uint 4\n%a = OpConstant %uint 8\n%b = OpConstant %uint 1"

    def test_constants_become_literals(self):
        for mode in ("LocalSize", "LocalSizeHint"):
            out = self.rewrite("", self.sizes, notes=f"OpExecutionModeId %k {mode}Id %a %b %a")
            self.assert_shape(out, f"OpExecutionMode _ {mode} 8 1 8")

    def test_a_specialization_constant_is_not_folded(self):
        self.assert_left(
            "specialization", "", self.sizes, notes="OpExecutionModeId %k LocalSizeId %a %b %n"
        )
