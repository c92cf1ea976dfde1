from ..shapes import Shapes


class CompositeConstruct(Shapes):
    rule = "composite-construct"

    def test_shorter_vector(self):
        self.assert_shape(
            self.rewrite("%r = OpCompositeConstruct %v4uint %uint_7 %null_v2uint %uint_9"),
            """$a = OpCompositeInsert %v4uint %uint_7 _ 0
            $lane = OpCompositeExtract %uint _ 1
            $b = OpCompositeInsert %v4uint $lane _ 2
            OpCompositeInsert %v4uint %uint_9 $b 3""",
        )

    def test_run_time_struct(self):
        self.assertNotIn("Construct", self.rewrite("%r = OpCompositeConstruct %pair %x %y"))

    def test_constants_stay(self):
        self.assert_untouched("%r = OpCompositeConstruct %v2uint %uint_1 %uint_2")
