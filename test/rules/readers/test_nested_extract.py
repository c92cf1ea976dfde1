from ..shapes import Shapes


class NestedExtract(Shapes):
    rule = "nested-extract"

    def test_vector_first(self):
        out = self.rewrite("%r = OpCompositeExtract %uint %null_a2_a3_v4uint 1 2 3")
        self.assert_shape(
            out, "$v = OpCompositeExtract %v4uint _ 1 2\nOpCompositeExtract %uint $v 3"
        )

    def test_indices_that_enter_no_vector_stay(self):
        self.assert_untouched("%r = OpCompositeExtract %v4uint %null_a2_a3_v4uint 1 2")
