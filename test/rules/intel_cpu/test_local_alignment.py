from ..shapes import ODD_WIDTHS, Shapes


class LocalAlignment(Shapes):
    rule = "local-alignment"

    def tile(self, kind):
        return {"body": "", "globals": f"%tile = OpVariable %local_{kind} Workgroup"}

    def test_a_variable_gets_the_alignment_of_its_type(self):
        for kind, alignment in (("a8_uint", 4), ("a2_v3float", 16), ("uchar", 1)):
            self.assert_shape(
                self.rewrite(**self.tile(kind)),
                f"OpDecorate $tile Alignment {alignment}\n$tile = OpVariable _ Workgroup",
            )

    def test_a_stated_alignment_stays(self):
        self.assert_untouched(**self.tile("a8_uint"), notes="OpDecorate %tile Alignment 64")
        self.assert_untouched(
            "",
            globals="%n = OpConstant %uint 4\n" + self.tile("a8_uint")["globals"],
            notes="OpDecorateId %tile AlignmentId %n",
        )

    def test_an_unknown_layout_is_reported(self):
        self.assert_left("only the driver knows", **self.tile("a2_u48"), head=ODD_WIDTHS)

    def test_a_specializable_length_does_not_matter(self):
        sized = """%length = OpSpecConstant %uint 8
            %sized = OpTypeArray %v2uint %length
            %tile = OpVariable %local_sized Workgroup"""
        self.assert_shape(self.rewrite("", globals=sized), "OpDecorate _ Alignment 8")
