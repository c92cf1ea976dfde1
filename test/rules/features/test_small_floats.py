from features.floats import BRAIN, BRAIN_TYPE, CONVERSION

from ..shapes import Shapes

TO_NEAREST = """$top = OpShiftRightLogical %uint $bits %uint_16
    $odd = OpBitwiseAnd %uint $top %uint_1
    $bias = OpIAdd %uint $odd %uint_32767
    OpIAdd %uint $bits $bias
    OpUGreaterThan %bool _ %uint_2139095040"""


class Bfloat16Conversion(Shapes):
    rule = "bfloat16-conversion"

    def test_both_ways(self):
        body = "%b = OpConvertFToBF16INTEL %ushort %f\n%r = OpConvertBF16ToFINTEL %float %b"
        out = self.rewrite(body, head=CONVERSION)
        back = "\n$wide = OpShiftLeftLogical %uint _ %uint_16\nOpBitcast %float $wide"
        self.assert_shape(out, TO_NEAREST + back)
        self.assertNotIn("INTEL", out)


class Bfloat16(Shapes):
    rule = "bfloat16"

    def lowered(self, body, **parts):
        out = self.rewrite(body, head=BRAIN, globals=BRAIN_TYPE, **parts)
        self.assertNotRegex(out, "(?i)bfloat|FPRoundingMode")
        return out

    def test_memory_holds_the_bits(self):
        body = "%b = OpFConvert %brain %f\n%p = OpBitcast %global_brain %out\nOpStore %p %b"
        store = """
            $b = OpUConvert %ushort _
            $p = OpBitcast %_ptr_CrossWorkgroup_ushort _
            OpStore $p $b"""
        self.assert_shape(self.lowered(body), TO_NEAREST + store)

    def test_a_rounding_mode_counts(self):
        out = self.lowered("%b = OpFConvert %brain %f", notes="OpDecorate %b FPRoundingMode RTZ")
        self.assert_shape(out, "OpIAdd %uint _ %uint_0")

    def test_half_stays(self):
        self.assert_untouched("%h = OpFConvert %half %f")


class HalfCalls(Shapes):
    rule = "half-calls"

    def call(self, name):
        return {
            "body": "%r = OpFunctionCall %half %convert %ushort_7",
            "functions": """%convert = OpFunction %half None %fn_half__ushort
                %number = OpFunctionParameter %ushort
                OpFunctionEnd""",
            "notes": f'OpDecorate %convert LinkageAttributes "{name}" Import',
        }

    def test_the_name_gives_the_sign_and_the_mode(self):
        for name, shape in {
            "_Z12convert_halft": "$f = OpConvertUToF %float _\nOpFConvert %half $f",
            "_Z16convert_half_rtps": "$f = OpConvertSToF %float _\nOpExtInst _ _ _ $f _ _ RTP",
        }.items():
            out = self.rewrite(**self.call(name))
            self.assert_shape(out, shape)
            self.assertNotIn("convert_half", out)

    def test_other_imports_stay(self):
        self.assert_untouched(**self.call("_Z7to_halft"))


class HalfRounding(Shapes):
    rule, loses = "half-rounding", True

    def test_the_mode_goes_to_the_store(self):
        out = self.rewrite("%h = OpFConvert %half %f", notes="OpDecorate %h FPRoundingMode RTN")
        self.assert_shape(out, "OpExtInst %void _ vstore_half_r _ %ulong_0 $v RTN\nOpLoad %half $v")

    def test_no_mode(self):
        self.assert_untouched("%h = OpFConvert %half %f")


class HalfMath(Shapes):
    rule, loses = "half-math", True

    def test_a_function_is_called_on_float(self):
        self.assert_shape(
            self.rewrite("%r = OpExtInst %half %cl ldexp %half_2 %x"),
            """$wide = OpFConvert %float _
            $r = OpExtInst %float _ ldexp $wide _
            OpFConvert %half $r""",
        )

    def test_the_sign_is_copied_as_a_bit(self):
        out = self.rewrite("%r = OpExtInst %half %cl copysign %half_2 %half_3")
        self.assert_shape(out, "OpBitwiseAnd %ushort _ %ushort_32768\nOpBitwiseOr %ushort _ _")

    def test_vectors_are_converted_by_lanes(self):
        out = self.rewrite("%r = OpFConvert %v3half %null_v3float")
        self.assertEqual(out.count("OpFConvert %half"), 3)

    def test_arithmetic_and_storage_stay(self):
        self.assert_untouched("""%h = OpFConvert %half %f
            %sum = OpFAdd %half %h %h
            %p = OpBitcast %global_half %out
            %r = OpExtInst %float %cl vload_half %id %p""")
