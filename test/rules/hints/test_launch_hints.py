from ..shapes import Shapes


class LaunchHints(Shapes):
    rule = "launch-hints"
    loses = True

    def test_other_execution_modes_stay(self):
        out = self.rewrite(
            "",
            head="""OpCapability KernelAttributesINTEL OpCapability RegisterLimitsINTEL
                OpExtension "SPV_INTEL_kernel_attributes"
                OpExtension "SPV_INTEL_maximum_registers\"""",
            notes="""OpExecutionMode %k MaxWorkDimINTEL 1
                OpExecutionMode %k NamedMaximumRegistersINTEL AutoINTEL
                OpExecutionMode %k LocalSize 4 1 1""",
        )
        self.assertNotIn("INTEL", out)
        self.assertIn("LocalSize", out)
