from ..shapes import Shapes


class UnequalShuffle(Shapes):
    rule = "unequal-shuffle"

    def test_a_short_first_vector_moves_the_lanes_of_the_second(self):
        out = self.rewrite(
            "%r = OpVectorShuffle %v4uint %null_v2uint %null_v4uint 1 2 5 4294967295"
        )
        self.assert_shape(
            out,
            "$w = OpVectorShuffle %v4uint $a $a 0 1 0 0\nOpVectorShuffle %v4uint $w _ 1 4 7 4294967295",
        )

    def test_a_short_second_vector(self):
        out = self.rewrite("%r = OpVectorShuffle %v2uint %null_v4uint %null_v3uint 3 6")
        self.assert_shape(
            out, "$w = OpVectorShuffle %v4uint $a $a 0 1 2 0\nOpVectorShuffle %v2uint _ $w 3 6"
        )

    def test_equal_vectors_stay(self):
        self.assert_untouched("%r = OpVectorShuffle %v2uint %null_v4uint %undef_v4uint 3 6")
