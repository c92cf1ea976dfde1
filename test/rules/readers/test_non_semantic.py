from ..shapes import Shapes

NOTES = 'OpExtension "SPV_KHR_non_semantic_info"\n%notes = OpExtInstImport "NonSemantic.Notes"'


class NonSemantic(Shapes):
    rule = "non-semantic"

    def test_set_instructions_names_and_extension_go(self):
        out = self.rewrite(
            "%note = OpExtInst %void %notes 1 %x %early",
            "%early = OpExtInst %void %notes 2",
            head=NOTES,
            notes='OpName %note "note"',
        )
        self.assertNotRegex(out, "NonSemantic|non_semantic|note|OpExtInst %void")

    def test_debug_information_stays_with_its_extension(self):
        head = NOTES + '\n%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"'
        none = "%none = OpExtInst %void %debug DebugInfoNone"
        out = self.rewrite("%note = OpExtInst %void %notes 1 %x", none, head=head)
        self.assertRegex(out, "(?s)non_semantic_info.*DebugInfo.100.*DebugInfoNone")
        self.assertNotIn("Notes", out)
        self.assert_untouched("", none, head=head.replace(".Notes", ".Shader.DebugInfo.200"))

    def test_other_sets_stay(self):
        self.assert_untouched("%r = OpExtInst %float %cl sqrt %f")
