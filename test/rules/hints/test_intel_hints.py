from ..shapes import Shapes


class IntelHints(Shapes):
    rule = "intel-hints"
    loses = True

    def test_alias_scopes_leave_the_other_memory_operands(self):
        out = self.rewrite(
            """%a = OpLoad %uint %own Volatile|Aligned|AliasScopeINTELMask|NoAliasINTELMask 4 %list %list
            OpStore %out %a NoAliasINTELMask %list
            OpCopyMemorySized %out %in %ulong_8 Aligned|NoAliasINTELMask 4 %list Aligned|AliasScopeINTELMask 2 %list""",
            """%domain = OpAliasDomainDeclINTEL
            %scope = OpAliasScopeDeclINTEL %domain
            %list = OpAliasScopeListDeclINTEL %scope""",
            head='OpCapability MemoryAccessAliasingINTEL\nOpExtension "SPV_INTEL_memory_access_aliasing"',
        )
        self.assertNotIn("INTEL", out)
        self.assert_shape(
            out, "OpLoad %uint _ Volatile|Aligned 4\nOpCopyMemorySized _ _ _ Aligned 4 Aligned 2"
        )

    def test_core_fast_math_bits_stay(self):
        out = self.rewrite(
            "%r = OpFAdd %float %f %f",
            head='OpCapability FPFastMathModeINTEL\nOpExtension "SPV_INTEL_fp_fast_math_mode"',
            notes="OpDecorate %r FPFastMathMode NSZ|AllowContractFastINTEL|AllowReassocINTEL",
        )
        self.assertNotIn("INTEL", out)
        self.assert_shape(out, "OpDecorate _ FPFastMathMode NSZ")

    def test_loop_controls(self):
        out = self.rewrite(
            "OpLoopControlINTEL 2\nOpBranch %next\n%next = OpLabel",
            head="""OpCapability UnstructuredLoopControlsINTEL
                OpExtension "SPV_INTEL_unstructured_loop_controls\"""",
        )
        self.assertNotIn("INTEL", out)
