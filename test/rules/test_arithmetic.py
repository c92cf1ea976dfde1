from .shapes import BARRIER, Shapes


class WideArithmetic(Shapes):
    rule = "wide-arithmetic"

    def expand(self, opcode, kind):
        return self.rewrite(
            f"""%r = {opcode} %t %undef_{kind} %null_{kind}
            %high = OpCompositeExtract %{kind} %r 1
            %use = OpNot %{kind} %high""",
            f"%t = OpTypeStruct %{kind} %{kind}",
        )

    def test_every_opcode_width_and_vector(self):
        for opcode in ("OpIAddCarry", "OpISubBorrow", "OpUMulExtended", "OpSMulExtended"):
            for kind in ("uchar", "ushort", "uint", "ulong", "v3uint"):
                self.assertNotRegex(self.expand(opcode, kind), opcode + "|%_struct_\\d+ %")

    def test_carry_and_borrow(self):
        ending = "\n$flag = OpSelect %uint $c %uint_1 %uint_0\nOpNot %uint $flag"
        carry = "$sum = OpIAdd %uint $a _\n$c = OpULessThan %bool $sum $a"
        self.assert_shape(self.expand("OpIAddCarry", "uint"), carry + ending)
        borrow = "OpISub %uint $a $b\n$c = OpULessThan %bool $a $b"
        self.assert_shape(self.expand("OpISubBorrow", "uint"), borrow + ending)

    def test_unsigned_high_half_avoids_u_mul_hi_below_64_bits(self):
        self.assert_shape(
            self.expand("OpUMulExtended", "uint"),
            """OpExtInst %uint _ s_mul_hi $a $b
            $sa = OpShiftRightArithmetic %uint $a %uint_31
            OpBitwiseAnd %uint $sa $b
            $sb = OpShiftRightArithmetic %uint $b %uint_31
            OpBitwiseAnd %uint $sb $a""",
        )
        self.assertIn("u_mul_hi", self.expand("OpUMulExtended", "ulong"))

    def test_phis_of_results_are_split(self):
        out = self.rewrite(
            """%first = OpIAddCarry %pair %x %y
            OpBranch %loop
            %loop = OpLabel
            %state = OpPhi %pair %first %entry %next %loop
            %low = OpCompositeExtract %uint %state 0
            %next = OpIAddCarry %pair %low %y
            OpBranchConditional %c %loop %done
            %done = OpLabel"""
        )
        self.assertEqual((out.count("OpPhi"), out.count("OpPhi %uint")), (2, 2))

    def test_the_translators_helper_is_not_called(self):
        out = self.rewrite(
            "%r = OpFunctionCall %t %helper %x %y",
            "%t = OpTypeStruct %uint %bool",
            """%helper = OpFunction %t None %fn_t__uint__uint
            %a = OpFunctionParameter %uint
            %b = OpFunctionParameter %uint
            %start = OpLabel
            OpReturnValue %undef_t
            OpFunctionEnd""",
            notes='OpDecorate %helper LinkageAttributes "spirv.llvm_umul_with_overflow_i32" Export',
        )
        self.assertNotIn("OpFunctionCall", out)
        self.assertIn("s_mul_hi", out)

    def test_plain_arithmetic_stays(self):
        self.assert_untouched(
            "%s = OpIAdd %uint %x %y\n%r = OpCompositeInsert %pair %s %null_pair 0"
        )


class OverflowTests(Shapes):
    rule = "overflow-tests"
    product = "%a = OpUConvert %ulong %x\n%b = OpUConvert %ulong %y\n%p = OpIMul %ulong %a %b\n"

    def test_each_spelling_is_hidden(self):
        for test in [
            "%h = OpExtInst %uint %cl u_mul_hi %x %y\n%t = OpINotEqual %bool %h %uint_0",
            self.product + "%t = OpUGreaterThan %bool %p %ulong_4294967295",
            self.product
            + "%h = OpShiftRightLogical %ulong %p %ulong_32\n%t = OpIEqual %bool %h %ulong_0",
            self.product
            + "%h = OpBitwiseAnd %ulong %p %ulong_0xffffffff00000000\n%t = OpIEqual %bool %h %ulong_0",
            self.product
            + "%l = OpBitwiseAnd %ulong %p %ulong_0xffffffff\n%t = OpIEqual %bool %p %l",
            "%p = OpIMul %uint %x %y\n%q = OpUDiv %uint %p %x\n%t = OpINotEqual %bool %q %y",
            "%q = OpUDiv %uint %uint_0xffffffff %x\n%t = OpULessThan %bool %q %y",
        ]:
            self.assert_shape(
                self.rewrite(test), "$zero = OpLoad _ _ Volatile\nOpBitwiseXor _ _ $zero"
            )

    def test_other_uses_of_a_product_stay(self):
        self.assert_untouched(self.product + "%t = OpULessThan %bool %p %id")
        self.assert_untouched(self.product + "%t = OpULessThan %bool %p %ulong_1000")
        self.assert_untouched("%h = OpExtInst %uint %cl u_mul_hi %x %y\nOpStore %out %h")
        self.assert_untouched(
            "%h = OpExtInst %ulong %cl u_mul_hi %id %id\n%t = OpIEqual %bool %h %ulong_0"
        )


class Int16Wrap(Shapes):
    rule = "int16-wrap"
    operands = "%a = OpUConvert %ushort %x\n%b = OpUConvert %ushort %y\n"
    wrapped = """$real = OpConvertSToF %float _
        $kept = OpExtInst %float _ fmax $real %float_n32768
        $wrapped = OpConvertFToS %ushort $kept\n"""

    def test_each_producer(self):
        for producer in ("OpIAdd", "OpISub", "OpIMul"):
            out = self.rewrite(
                self.operands + f"%v = {producer} %ushort %a %b\n%t = OpSLessThan %bool %v %a"
            )
            self.assert_shape(out, self.wrapped + "OpSLessThan %bool $wrapped _")
            self.assertEqual(out.count("fmax"), 1)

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

    def test_vectors(self):
        out = self.rewrite(
            "%v = OpIAdd %v4ushort %undef_v4ushort %null_v4ushort\n%t = OpIEqual %v4bool %v %null_v4ushort"
        )
        self.assertIn("OpConvertSToF %v4float", out)

    def test_unoptimized_c_is_kept_wide(self):
        out = self.rewrite(
            "%s = OpIAdd %uint %x %y\n%n = OpUConvert %ushort %s\n%w = OpSConvert %uint %n\n%t = OpSLessThan %bool %w %uint_9"
        )
        self.assert_shape(
            out, "$w = OpSConvert %uint _\n$h = OpBitwiseXor %uint $w _\nOpSLessThan %bool $h _"
        )

    def test_safe_uses_stay(self):
        for consumer in ("OpULessThan %bool %v %a", "OpSDiv %ushort %v %a", "OpSConvert %uint %v",
                         "OpExtInst %ushort %cl u_max %v %a", "OpSLessThan %bool %a %b"):  # fmt: skip
            self.assert_untouched(f"{self.operands}%v = OpIAdd %ushort %a %b\n%t = {consumer}")
        self.assert_untouched(
            "%a = OpUConvert %uchar %x\n%v = OpIAdd %uchar %a %a\n%t = OpSLessThan %bool %v %a"
        )


class IdGuard(Shapes):
    rule = "id-guard"
    narrow = "%i = OpUConvert %uint %id\n"
    masked = narrow + "%v = OpBitwiseAnd %uint %i %uint_255\n%t = OpULessThan %bool %v %y"

    def guarded(self, test, after=""):
        return f"{test}\nOpBranchConditional %t %body %done\n%body = OpLabel\nOpStore %out %x\nOpBranch %done\n%done = OpLabel\n{after}"

    def test_each_way_to_wrap(self):
        for test in [
            self.masked,
            self.narrow + "%v = OpUMod %uint %i %uint_65536\n%t = OpIEqual %bool %v %y",
            "%v = OpUConvert %uchar %id\n%t = OpULessThan %bool %v %uchar_9",
            self.narrow + "%v = OpIAdd %uint %i %uint_0x7fffff00\n%t = OpSLessThan %bool %v %y",
            self.narrow
            + "%v = OpISub %uint %y %i\n%u = OpSLessThan %bool %v %x\n%t = OpLogicalAnd %bool %u %c",
            "%u = OpShiftLeftLogical %ulong %id %ulong_56\n%v = OpShiftRightArithmetic %ulong %u %ulong_56\n"
            + "%t = OpSLessThan %bool %v %ulong_9",
        ]:
            self.assert_shape(
                self.rewrite(self.guarded(test)),
                """OpDecorate $sizes BuiltIn GlobalSize
                $loaded = OpLoad %v3ulong $sizes
                $size = OpCompositeExtract %ulong $loaded 0
                $never = OpIEqual %bool $size %ulong_0
                $hidden = OpLogicalNotEqual %bool _ $never
                OpBranchConditional $hidden _ _""",
            )

    def test_the_local_id(self):
        test = (
            "%ls = OpLoad %v3ulong %lid\n%l = OpCompositeExtract %ulong %ls 0\n"
            + self.masked.replace("%id", "%l")
        )
        out = self.rewrite(
            self.guarded(test),
            "%lid = OpVariable %input_v3ulong Input",
            notes="OpDecorate %lid BuiltIn LocalInvocationId",
        )
        self.assertIn("OpLogicalNotEqual", out)

    def test_a_long_body_does_not_hide_the_way_out(self):
        body = "".join(f"%b{i} = OpBitcast %float %x\n" for i in range(200))
        self.assertIn(
            "GlobalSize",
            self.rewrite(self.guarded(self.masked).replace("OpStore", body + "OpStore")),
        )

    def test_everyday_guards_stay(self):
        offset = self.narrow + "%v = OpIAdd %uint %i %y\n"
        for test in [
            self.narrow + "%t = OpSLessThan %bool %i %y",
            self.narrow + "%v = OpIAdd %uint %i %uint_1\n%t = OpSLessThanEqual %bool %v %y",
            self.narrow + "%v = OpBitwiseAnd %uint %i %uint_63\n%t = OpULessThan %bool %v %y",
            offset + "%t = OpULessThan %bool %v %x",
        ]:
            self.assert_untouched(self.guarded(test))
        self.assert_untouched(
            self.guarded(offset + "%t = OpSLessThan %bool %v %x"),
            notes="OpDecorate %v NoSignedWrap",
        )

    def test_a_test_that_guards_only_part_stays(self):
        self.assert_untouched(self.guarded(self.masked, "OpStore %own %y"))
        self.assert_untouched("OpStore %own %y\n" + self.guarded(self.masked))
        self.assert_untouched(BARRIER + "\n" + self.guarded(self.masked))
