from ..shapes import Shapes


class RepeatedDecorations(Shapes):
    rule = "repeated-decorations"

    add = "%r = OpIAdd %uint %x %y"

    def test_one_stays(self):
        out = self.repair("multiple times", self.add, notes="OpDecorate %r NoSignedWrap\n" * 3)
        self.assertEqual(out.count("NoSignedWrap"), 1)

    def test_different_decorations_stay(self):
        notes = "OpDecorate %in FuncParamAttr NoWrite\nOpDecorate %in FuncParamAttr NoAlias\n"
        self.assert_untouched(
            "", notes=notes + "OpDecorate %in Alignment 64\nOpDecorate %in MaxByteOffset 63"
        )
