from ..shapes import Shapes


class FpgaHints(Shapes):
    rule = "fpga-hints"
    loses = True

    def test_core_loop_controls_keep_their_operands(self):
        out = self.rewrite(
            """OpBranch %loop
            %loop = OpLabel
            OpLoopMerge %done %loop Unroll|PartialCount|InitiationIntervalINTEL 4 2
            OpBranchConditional %c %loop %done
            %done = OpLabel""",
            head='OpCapability FPGALoopControlsINTEL\nOpExtension "SPV_INTEL_fpga_loop_controls"',
        )
        self.assertNotRegex(out, "INTEL|ALTERA")
        self.assert_shape(out, "OpLoopMerge _ _ Unroll|PartialCount 4")

    def test_other_parameter_attributes_stay(self):
        out = self.rewrite(
            "",
            head='OpCapability RuntimeAlignedAttributeINTEL\nOpExtension "SPV_INTEL_runtime_aligned"',
            notes="OpDecorate %in FuncParamAttr RuntimeAlignedINTEL\nOpDecorate %in FuncParamAttr Zext",
        )
        self.assertNotRegex(out, "INTEL|ALTERA")
        self.assertIn("Zext", out)

    def test_a_register_gives_its_operand(self):
        out = self.rewrite(
            "%r = OpFPGARegINTEL %uint %x\n%s = OpIAdd %uint %r %x",
            head='OpCapability FPGARegINTEL\nOpExtension "SPV_INTEL_fpga_reg"',
        )
        self.assert_shape(out, "OpIAdd %uint $x $x")
