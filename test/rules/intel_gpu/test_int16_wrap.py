from ..control import built_in
from ..shapes import Shapes


class Int16Wrap(Shapes):
    rule = "int16-wrap"
    operands = "%a = OpUConvert %ushort %x\n%b = OpUConvert %ushort %y\n"
    wrapped = "$ones = OpNot %ushort _\n$wrapped = OpExtInst %ushort _ u_min _ $ones\n"

    def test_each_producer(self):
        for producer in ("OpIAdd", "OpISub", "OpIMul"):
            out = self.rewrite(
                self.operands + f"%v = {producer} %ushort %a %b\n%t = OpSLessThan %bool %v %a"
            )
            self.assert_shape(out, self.wrapped + "OpSLessThan %bool $wrapped _")
            self.assertEqual(out.count("u_min"), 1)

    def test_the_ones_rest_on_there_being_a_dimension(self):
        self.assert_shape(
            self.rewrite(self.operands + "%v = OpIAdd %ushort %a %b\n%t = OpIEqual %bool %v %a"),
            """OpDecorate $built_in BuiltIn WorkDim
            $dimensions = OpLoad %uint $built_in
            $last = OpISub %uint $dimensions %uint_1
            $zero = OpShiftRightLogical %uint $last %uint_2
            $unknown = OpIMul %uint $zero %uint_5
            $narrow = OpSConvert %ushort $unknown
            OpNot %ushort $narrow""",
        )

    def test_each_consumer(self):
        for consumer in [
            "OpIEqual %bool %v %a", "OpSGreaterThanEqual %bool %a %v", "OpShiftRightArithmetic %ushort %v %a",
            "OpSDiv %ushort %v %ushort_4", "OpSatConvertSToU %uchar %v", "OpUGreaterThan %bool %v %ushort_32767",
            "OpExtInst %ushort %cl s_max %a %v", "OpExtInst %ushort %cl s_min %v %a",
            "OpExtInst %ushort %cl s_clamp %a %b %v", "OpExtInst %ushort %cl s_abs %v",
            "OpExtInst %ushort %cl select %a %b %v",
        ]:  # fmt: skip
            self.assert_shape(
                self.rewrite(f"{self.operands}%v = OpIMul %ushort %a %b\n%t = {consumer}"),
                self.wrapped,
            )

    def test_through_xor_select_phi_and_a_call_to_a_switch(self):
        out = self.rewrite(
            self.operands
            + """%sum = OpFunctionCall %ushort %add %a
            %mixed = OpBitwiseXor %ushort %sum %b
            %chosen = OpSelect %ushort %c %a %mixed
            OpBranch %next
            %next = OpLabel
            %v = OpPhi %ushort %chosen %entry
            OpSelectionMerge %done None
            OpSwitch %v %done
            %done = OpLabel""",
            functions="""%add = OpFunction %ushort None %fn_ushort__ushort
            %p = OpFunctionParameter %ushort
            %start = OpLabel
            %s = OpIAdd %ushort %p %p
            OpReturnValue %s
            OpFunctionEnd""",
        )
        self.assert_shape(out, self.wrapped + "OpSelectionMerge _ None\nOpSwitch $wrapped _")

    def test_a_sum_with_a_built_in(self):
        body = """%lane = OpLoad %uint %built_in
            %sum = OpIAdd %uint %x %lane
            %v = OpUConvert %ushort %sum
            %t = OpSLessThan %bool %v %ushort_1000"""
        out = self.rewrite(body, **built_in("SubgroupLocalInvocationId"))
        self.assert_shape(out, self.wrapped + "OpSLessThan %bool $wrapped _")

    def test_vectors(self):
        out = self.rewrite(
            "%v = OpIAdd %v4ushort %undef_v4ushort %null_v4ushort\n%t = OpIEqual %v4bool %v %null_v4ushort"
        )
        self.assert_shape(out, "$v = OpExtInst %v4ushort _ u_min _ _\nOpIEqual %v4bool $v _")

    def test_unoptimized_c_is_kept_wide(self):
        out = self.rewrite(
            "%s = OpIAdd %uint %x %y\n%n = OpUConvert %ushort %s\n%w = OpSConvert %uint %n\n%t = OpSLessThan %bool %w %uint_9"
        )
        self.assert_shape(
            out,
            "$w = OpSConvert %uint _\n$h = OpExtInst %uint _ u_min $w _\nOpSLessThan %bool $h _",
        )

    def test_safe_uses_stay(self):
        for consumer in ("OpULessThan %bool %v %a", "OpSDiv %ushort %v %a", "OpSConvert %uint %v",
                         "OpExtInst %ushort %cl u_max %v %a", "OpSLessThan %bool %a %b"):  # fmt: skip
            self.assert_untouched(f"{self.operands}%v = OpIAdd %ushort %a %b\n%t = {consumer}")
        self.assert_untouched(
            "%a = OpUConvert %uchar %x\n%v = OpIAdd %uchar %a %a\n%t = OpSLessThan %bool %v %a"
        )
