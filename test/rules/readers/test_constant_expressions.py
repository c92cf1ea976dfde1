from ..shapes import Shapes, helper


class ConstantExpressions(Shapes):
    rule = "constant-expressions"

    sums = """%n = OpSpecConstant %uint 4
        %twice = OpSpecConstantOp %uint IAdd %n %n
        %less = OpSpecConstantOp %uint ISub %twice %uint_1"""

    def test_each_function_computes_its_own(self):
        out = self.rewrite(
            "%r = OpIMul %uint %less %less",
            self.sums,
            helper("g", body="%s = OpIMul %uint %twice %g_x"),
        )
        self.assertNotIn("OpSpecConstantOp", out)
        self.assert_shape(
            out,
            """$n = OpSpecConstant %uint 4
            $a = OpIAdd %uint $n $n
            OpIMul %uint $a _
            $b = OpIAdd %uint $n $n
            $c = OpISub %uint $b %uint_1
            OpIMul %uint $c $c""",
        )

    def test_addresses_and_composites_of_them(self):
        out = self.rewrite(
            "%v = OpLoad %uint %p\n%q = OpCompositeExtract %local_uint %both 1",
            """%t = OpVariable %local_a8_uint Workgroup
            %p = OpSpecConstantOp %local_uint InBoundsAccessChain %t %uint_1
            %both = OpSpecConstantComposite %a2_local_uint %p %p""",
        )
        self.assertNotIn("OpSpecConstant", out)
        self.assert_shape(
            out,
            "$p = OpInBoundsAccessChain _ _ %uint_1\nOpCompositeConstruct _ $p $p\nOpLoad %uint $p",
        )

    def test_what_must_be_constant_stays(self):
        self.assert_untouched("", self.sums + "\n%list = OpTypeArray %uint %less")
        self.assert_untouched("OpMemoryBarrier %less %uint_272", self.sums)
        self.assert_untouched("", self.sums, notes="OpExecutionModeId %k LocalSizeId %less %n %n")
        self.assert_untouched("%v = OpVariable %private_uint Function %less", self.sums)
