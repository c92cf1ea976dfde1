"""The rules that turn one instruction into a formula."""

from features.floats import FMA
from features.integers import BITS, DOT

from ..shapes import Shapes


class Fma(Shapes):
    rule = "fma"

    def test_operands_keep_their_order(self):
        out = self.rewrite("%r = OpFmaKHR %float %float_1 %float_2 %float_3", head=FMA)
        self.assert_shape(out, "OpExtInst %float _ fma %float_1 %float_2 %float_3")
        self.assertNotIn("KHR", out)


class IntegerDot(Shapes):
    rule, loses = "integer-dot", True

    def test_mixed_signs(self):
        body = "%r = OpSUDotAccSat %uint %x %y %uint_9 PackedVectorFormat4x8Bit"
        out = self.rewrite(body, head=DOT)
        self.assert_shape(
            out,
            """OpShiftRightLogical %uint _ %uint_24
            $a = OpSConvert %uint _
            $b = OpUConvert %uint _
            $product = OpIMul %uint $a $b
            $sum = OpIAdd %uint _ $product
            OpExtInst %uint _ s_add_sat $sum %uint_9""",
        )
        self.assertNotRegex(out, "(?i)dot")

    def test_each_lane_counts(self):
        out = self.rewrite("%r = OpUDot %ulong %ids %ids", head=DOT)
        self.assertEqual(out.count("OpIMul %ulong"), 3)


class WideDot(Shapes):
    rule = "wide-dot"

    def test_other_lanes_and_results(self):
        for product in (
            "%uint %null_v2ushort %null_v2ushort",
            "%ulong %null_v4uchar %null_v4uchar",
        ):
            out = self.rewrite(f"%r = OpSDot {product}", head=DOT)
            self.assertNotRegex(out, "OpSDot|InputAll")

    def test_four_bytes_stay(self):
        head = DOT.replace("OpCapability DotProductInputAll", "")
        self.assert_untouched("%r = OpSDot %uint %null_v4uchar %null_v4uchar", head=head)


class MaskCasts(Shapes):
    rule = "mask-casts"

    def test_both_ways(self):
        body = """%byte = OpUConvert %uchar %x
            %lanes = OpBitcast %v8bool %byte
            %r = OpBitcast %uchar %lanes"""
        self.assert_shape(
            self.repair("Bitcast", body, head="OpCapability Vector16"),
            """$bit = OpBitwiseAnd %uchar _ %uchar_128
            $set = OpINotEqual %bool $bit %uchar_0
            $lanes = OpCompositeInsert %v8bool $set _ 7
            $lane = OpCompositeExtract %bool $lanes 7
            OpSelect %uchar $lane %uchar_128 %uchar_0""",
        )

    def test_other_casts_stay(self):
        self.assert_untouched("%b = OpIEqual %v3bool %ids %ids\n%r = OpBitcast %v4uchar %x")


class BitReverse(Shapes):
    rule = "bit-reverse"

    def test_swaps(self):
        swaps = ((4, 0x0F), (2, 0x33), (1, 0x55))
        self.assert_shape(
            self.rewrite("%r = OpBitReverse %uchar %uchar_7", head=BITS),
            "\n".join(
                f"OpBitwiseAnd %uchar _ %uchar_{mask}\nOpShiftLeftLogical %uchar _ %uchar_{by}"
                for by, mask in swaps
            ),
        )


class BitFields(Shapes):
    rule = "bit-fields"

    def test_extraction(self):
        for sign, shift in (("S", "Arithmetic"), ("U", "Logical")):
            out = self.rewrite(f"%r = OpBitField{sign}Extract %ulong %id %x %y", head=BITS)
            self.assert_shape(
                out,
                f"""$empty = OpIEqual %bool _ %ulong_0
                $spare = OpISub %ulong %ulong_64 _
                $field = OpShiftRight{shift} %ulong _ $spare
                OpSelect %ulong $empty %ulong_0 $field""",
            )
            self.assertNotIn("BitInstructions", out)

    def test_a_reversal_keeps_the_extension(self):
        self.assert_untouched("%r = OpBitReverse %uint %x", head=BITS)


class SizeOf(Shapes):
    rule = "size-of"

    def test_padding_counts(self):
        body = "%r = OpSizeOf %uint %null_global_padded"
        out = self.rewrite(body, globals="%padded = OpTypeStruct %uchar %v3uint")
        self.assert_shape(out, "OpUConvert %uint %ulong_32")
