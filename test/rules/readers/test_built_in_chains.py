from ..shapes import UNTYPED, Shapes, helper


class BuiltInChains(Shapes):
    rule = "built-in-chains"

    def test_a_constant_lane(self):
        out = self.rewrite(
            "%p = OpAccessChain %input_ulong %ids_variable %uint_2\n%r = OpLoad %ulong %p"
        )
        self.assert_shape(out, "$v = OpLoad %v3ulong _\nOpCompositeExtract %ulong $v 2")
        self.assertNotIn("OpAccessChain", out)

    def test_a_lane_of_run_time(self):
        body = """%first = OpBitcast %input_ulong %ids_variable
            %second = OpPtrAccessChain %input_ulong %first %uint_1
            %p = OpPtrAccessChain %input_ulong %second %id
            %r = OpLoad %ulong %p"""
        out = self.rewrite(body)
        self.assert_shape(out, "$i = OpIAdd %ulong _ %ulong_1\nOpVectorExtractDynamic %ulong _ $i")
        self.assertNotIn("OpBitcast", out)

    def test_half_a_lane_by_its_bytes(self):
        body = """%bytes = OpBitcast %input_uchar %ids_variable
            %at = OpPtrAccessChain %input_uchar %bytes %ulong_12
            %p = OpBitcast %input_uint %at
            %r = OpLoad %uint %p"""
        self.assert_shape(
            self.rewrite(body),
            """$lane = OpCompositeExtract %ulong _ 1
            $high = OpShiftRightLogical %ulong $lane %ulong_32
            OpUConvert %uint $high""",
        )

    def test_an_untyped_chain(self):
        body = "%p = OpUntypedAccessChainKHR %untyped_input %v3ulong %ids_variable %uint_1\n%r = OpLoad %ulong %p"
        self.assert_shape(self.rewrite(body, head=UNTYPED), "OpCompositeExtract %ulong _ 1")

    def test_what_is_left(self):
        chain = "%p = OpAccessChain %input_ulong %ids_variable %uint_2\n"
        self.assert_left(
            "more than a load",
            chain + "%r = OpFunctionCall %uint %g %p",
            functions=helper("g", takes="input_ulong"),
        )
        self.assert_left(
            "one lane", "%p = OpBitcast %input_v2ulong %ids_variable\n%r = OpLoad %v2ulong %p"
        )

    def test_whole_loads_stay(self):
        self.assert_untouched("%r = OpLoad %v3ulong %ids_variable")
