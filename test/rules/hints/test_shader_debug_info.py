from ..shapes import Shapes


class ShaderDebugInfo(Shapes):
    rule = "shader-debug-info"
    loses = True

    none = "%none = OpExtInst %void %debug DebugInfoNone"

    def test_it_goes_with_its_extension(self):
        head = """OpExtension "SPV_KHR_non_semantic_info"
            %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100\""""
        self.assertNotRegex(self.rewrite("", self.none, head=head), "Debug|non_semantic")

    def test_opencls_form_stays(self):
        self.assert_untouched("", self.none, head='%debug = OpExtInstImport "OpenCL.DebugInfo.100"')
