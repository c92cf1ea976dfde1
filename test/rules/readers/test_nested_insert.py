from ..shapes import Shapes


class NestedInsert(Shapes):
    rule = "nested-insert"

    def test_one_level_at_a_time(self):
        self.assert_shape(
            self.rewrite("%r = OpCompositeInsert %a2_a3_v4uint %x %null_a2_a3_v4uint 1 2 3"),
            """$row = OpCompositeExtract _ $all 1
            $vector = OpCompositeExtract %v4uint $row 2
            $a = OpCompositeInsert %v4uint _ $vector 3
            $b = OpCompositeInsert _ $a $row 2
            OpCompositeInsert _ $b $all 1""",
        )

    def test_one_index_stays(self):
        self.assert_untouched("%r = OpCompositeInsert %pair %x %null_pair 1")
