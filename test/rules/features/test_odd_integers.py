from features.integers import ODD_BITS

from ..shapes import ODD_WIDTHS, Shapes, helper

ALTERA = ODD_WIDTHS.replace("SPV_INTEL", "SPV_ALTERA")


def operands(kind):
    return f"%a = OpUConvert %{kind} %id\n%b = OpUConvert %{kind} %y\n"


class OddIntegers(Shapes):
    rule = "odd-integers"

    def lowered(self, body, kind="u24", **parts):
        out = self.rewrite(operands(kind) + body, head=ALTERA, **parts)
        self.assertNotRegex(out, r"rbitrary|OpTypeInt (?!8 |16 |32 |64 )")
        return out

    def test_a_sum_may_wrap_in_its_container(self):
        out = self.lowered("%r = OpIAdd %u24 %a %b", notes="OpDecorate %r NoSignedWrap")
        self.assert_shape(out, "$a = OpUConvert %uint _\nOpIAdd %uint $a _")
        self.assertNotIn("NoSignedWrap", out)

    def test_unsigned_readers_get_zeros(self):
        self.assert_shape(
            self.lowered("%r = OpUDiv %u24 %a %b"),
            "$a = OpBitwiseAnd %uint _ %uint_16777215\nOpUDiv %uint $a _",
        )

    def test_signed_readers_get_the_sign(self):
        readers = {
            "%r = OpSLessThan %bool %a %b": "OpSLessThan %bool $a _",
            "%r = OpPtrAccessChain %global_uint %out %a": "OpPtrAccessChain _ _ $a",
            "%r = OpSConvert %ulong %a": "OpSConvert %ulong $a",
        }
        for body, reader in readers.items():
            self.assert_shape(
                self.lowered(body),
                f"""$up = OpShiftLeftLogical %uint _ %uint_8
                $a = OpShiftRightArithmetic %uint $up %uint_8
                {reader}""",
            )

    def test_a_store_keeps_to_its_own_bytes(self):
        self.assert_shape(
            self.lowered(
                "%p = OpBitcast %global_u56 %out\nOpStore %p %a Volatile|Aligned 8", "u56"
            ),
            """OpStore _ _ Volatile|Aligned 8
            $short = OpInBoundsPtrAccessChain %_ptr_CrossWorkgroup_ushort _ %ulong_2
            OpStore $short _ Volatile|Aligned 4
            $byte = OpInBoundsPtrAccessChain %_ptr_CrossWorkgroup_uchar _ %ulong_6
            OpStore $byte _ Volatile|Aligned 2""",
        )

    def test_a_wide_sum_carries(self):
        self.assert_shape(
            self.lowered("%r = OpIAdd %u100 %a %b", "u100"),
            """$low = OpIAdd %ulong $a _
            $high = OpIAdd %ulong _ _
            $wrapped = OpULessThan %bool $low $a
            $carry = OpSelect %ulong $wrapped %ulong_1 %ulong_0
            OpIAdd %ulong $high $carry""",
        )

    def test_a_helper_is_no_longer_taken_for_an_intrinsic(self):
        out = self.lowered(
            "%r = OpFunctionCall %u48 %swap %a",
            "u48",
            functions=helper("swap", returns="u48", takes="u48"),
            notes='OpDecorate %swap LinkageAttributes "spirv.llvm_bswap_i48" Export',
        )
        self.assertNotIn("spirv.llvm", out)

    def test_what_is_left_stays_whole(self):
        imported = {
            "functions": """%other = OpFunction %u24 None %fn_u24
                OpFunctionEnd""",
            "notes": 'OpDecorate %other LinkageAttributes "other" Import',
        }
        saturated = {"notes": "OpDecorate %r SaturatedConversion"}
        for reason, body, parts in (
            ("integers of 256 bits", "%r = OpUConvert %u256 %a", {}),
            ("signature", "", imported),
            ("this OpConvertFToS", "%r = OpConvertFToS %u24 %f", saturated),
            ("holds a vector", "%v = OpVariable %private_a2_v4u4 Function", {}),
            ("packed", "%p = OpPtrAccessChain %global_v4u4 %null_global_v4u4 %x", {}),
        ):
            with self.subTest(reason):
                parts |= {"body": operands("u24") + body, "head": ODD_WIDTHS}
                self.assert_left(reason, **parts)
                self.assert_untouched(**parts)

    def test_opencl_widths_stay(self):
        self.assert_untouched(operands("ushort"))


class OddBuiltIns(Shapes):
    rule = "odd-built-ins"

    def expanded(self, body, kind):
        body = operands(kind) + body
        return self.rewrite(body, head=ODD_BITS)

    def test_minimum(self):
        self.assert_shape(
            self.expanded("%r = OpExtInst %u24 %cl s_min %a %b", "u24"),
            "$less = OpSLessThan %bool $a $b\nOpSelect %u24 $less $a $b",
        )

    def test_zeros_are_counted_from_the_top(self):
        self.assert_shape(
            self.expanded("%r = OpExtInst %u24 %cl clz %a", "u24"),
            """$top = OpShiftLeftLogical %ulong _ %ulong_40
            $count = OpExtInst %ulong _ clz $top
            OpSelect %ulong _ %ulong_24 $count""",
        )

    def test_a_wide_reversal_takes_two_words(self):
        out = self.expanded("%r = OpBitReverse %u100 %a", "u100")
        self.assertEqual(out.count("OpBitReverse %ulong"), 2)

    def test_other_functions_are_reported(self):
        body = operands("u24") + "%r = OpExtInst %u24 %cl s_mad_sat %a %a %b"
        self.assert_left("no formula", body, head=ODD_WIDTHS)

    def test_opencl_widths_stay(self):
        self.assert_untouched(operands("u24") + "%r = OpExtInst %uint %cl clz %x", head=ODD_WIDTHS)


class IntegerExtension(Shapes):
    rule = "integer-extension"

    def test_newer_name(self):
        out = self.rewrite(operands("u256"), head=ALTERA)
        self.assertIn('"SPV_INTEL_arbitrary_precision_integers"', out)
        self.assertNotIn("SPV_ALTERA", out)

    def test_older_name_stays(self):
        self.assert_untouched(operands("u256"), head=ODD_WIDTHS)
