from ..shapes import ODD_WIDTHS, Shapes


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

    def test_odd_widths(self):
        for kind in ("u12", "u48", "u128", "v2u65", "u129"):
            body = f"%r = {{}} %t %undef_{kind} %null_{kind}"
            types = f"%t = OpTypeStruct %{kind} %{kind}"
            for opcode in ("OpIAddCarry", "OpISubBorrow", "OpUMulExtended", "OpSMulExtended"):
                if "Mul" in opcode and kind == "u129":
                    self.assert_left("no mul_hi", body.format(opcode), types, head=ODD_WIDTHS)
                    self.assert_untouched(body.format(opcode), types, head=ODD_WIDTHS)
                else:
                    out = self.rewrite(body.format(opcode), types, head=ODD_WIDTHS)
                    self.assertNotIn(opcode, out)

    def test_an_odd_product_is_taken_in_128_bits(self):
        body = "%r = OpSMulExtended %t %undef_u48 %null_u48"
        self.assert_shape(
            self.rewrite(body, "%t = OpTypeStruct %u48 %u48", head=ODD_WIDTHS),
            """$a = OpSConvert %ulong _
            $b = OpSConvert %ulong _
            $low = OpIMul %ulong $a $b
            $bottom = OpShiftRightLogical %ulong $low %ulong_48
            $high = OpExtInst %ulong _ s_mul_hi $a $b
            $top = OpShiftLeftLogical %ulong $high %ulong_16
            $both = OpBitwiseOr %ulong $bottom $top
            OpUConvert _ $both""",
        )

    def test_a_helper_that_is_too_wide_is_still_called(self):
        self.assert_left(
            "no mul_hi",
            "%r = OpFunctionCall %t %helper %null_u256 %null_u256",
            "%t = OpTypeStruct %u256 %bool",
            """%helper = OpFunction %t None %fn_t__u256__u256
            %a = OpFunctionParameter %u256
            %b = OpFunctionParameter %u256
            OpFunctionEnd""",
            head=ODD_WIDTHS,
            notes='OpDecorate %helper LinkageAttributes "spirv.llvm_umul_with_overflow_i256" Import',
        )
