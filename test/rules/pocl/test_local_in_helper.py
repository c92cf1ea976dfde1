from ..shapes import Shapes, helper


class LocalInHelper(Shapes):
    rule = "local-in-helper"

    local = """%t = OpVariable %local_a8_uint Workgroup
        %p = OpSpecConstantOp %local_uint InBoundsAccessChain %t %uint_1"""

    def test_the_user_and_its_callers_are_inlined(self):
        for use in ("%v = OpLoad %uint %p", "%q = OpAccessChain %local_uint %t %g_x"):
            functions = helper("g", "DontInline", use) + helper("other")
            functions += helper(
                "h", body="%a = OpFunctionCall %uint %g %h_x\n%b = OpFunctionCall %uint %other %a"
            )
            self.assert_shape(
                self.rewrite("%r = OpFunctionCall %uint %h %x", self.local, functions),
                """OpFunction %uint Inline _
                OpFunction %uint None _
                OpFunction %uint Inline _
                OpFunction %void None _""",
            )

    def test_a_pointer_parameter_is_fine(self):
        reader = helper("g", "DontInline", "%v = OpLoad %uint %g_x", takes="local_uint")
        self.assert_untouched("%r = OpFunctionCall %uint %g %p", self.local, reader)
