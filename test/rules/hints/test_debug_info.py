from ..shapes import Shapes


class DebugInfo(Shapes):
    rule = "debug-info"
    loses = True

    def test_every_set_goes_and_lines_stay(self):
        for name in ("OpenCL.DebugInfo.100", "NonSemantic.Shader.DebugInfo.100"):
            out = self.rewrite(
                "OpLine %file 3 1\n%end = OpExtInst %void %debug DebugNoScope",
                "%none = OpExtInst %void %debug DebugInfoNone",
                head=f'OpExtension "SPV_KHR_non_semantic_info"\n%debug = OpExtInstImport "{name}"',
                notes='%file = OpString "a.cl"\nOpName %none "none"',
            )
            self.assertNotRegex(out, "Debug|non_semantic|none")
            self.assertIn("OpLine", out)

    def test_a_user_in_another_set(self):
        head = """OpExtension "SPV_KHR_non_semantic_info"
            %debug = OpExtInstImport "OpenCL.DebugInfo.100"
            %notes = OpExtInstImport "NonSemantic.Notes\""""
        none = "%none = OpExtInst %void %debug DebugInfoNone"
        out = self.rewrite("%n = OpExtInst %void %notes 1 %none", none, head=head)
        self.assertNotIn("OpExtInst %void", out)
