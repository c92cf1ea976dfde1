from ..control import imported
from ..shapes import BARRIER, Shapes

SYNC = BARRIER + "\n"


def helper(operation, extra=""):
    return f"""%helper = OpFunction %float None %fn_float__float__float
        %a = OpFunctionParameter %float
        %b = OpFunctionParameter %float
        %start = OpLabel
        %result = {operation}
        {extra}
        OpReturnValue %result
        OpFunctionEnd"""


class Negation(Shapes):
    rule = "negation"

    def test_arithmetic_uses_get_a_subtraction_from_one_hidden_zero(self):
        out = self.rewrite(
            SYNC + "%n = OpFNegate %float %f\n%m = OpFNegate %float %f\n%s = OpFAdd %float %n %m",
            notes='OpName %n "n"',
        )
        self.assert_shape(
            out,
            """OpEntryPoint Kernel _ "k" _ $dimensions
            OpDecorate $dimensions BuiltIn WorkDim
            $bits = OpBitcast %uint %float_n0
            $same = OpExtInst %uint _ u_min $bits _
            $zero = OpBitcast %float $same
            %n = OpFSub %float $zero _
            OpFSub %float $zero _""",
        )

    def test_observed_bits_are_flipped_exactly(self):
        for kind, bits, mask in [
            ("half", "ushort", 1 << 15),
            ("v4float", "v4uint", 1 << 31),
            ("double", "ulong", 1 << 63),
        ]:
            out = self.rewrite(
                f"""{SYNC}%p = OpBitcast %global_{kind} %out
                %v = OpLoad %{kind} %p
                %n = OpFNegate %{kind} %v
                %s = OpFAdd %{kind} %n %v
                OpStore %p %n""",
                version="1.2",
            )
            self.assertIn(f" {mask}\n", out)
            self.assert_shape(
                out,
                f"""$mask = OpExtInst %{bits} _ u_min _ _
                $flipped = OpBitwiseXor %{bits} _ $mask
                $n = OpBitcast %{kind} $flipped
                OpStore _ $n""",
            )

    def test_every_kind_of_synchronisation_counts(self):
        for sync in [
            "OpControlBarrier %uint_3 %uint_3 %uint_272",
            "%sum = OpGroupIAdd %uint %uint_2 Reduce %x",
            "%call = OpFunctionCall %float %helper %f %f",
        ]:
            out = self.rewrite(
                sync + "\n%n = OpFNegate %float %f",
                functions=helper("OpFAdd %float %a %b", BARRIER),
            )
            self.assertNotIn("OpFNegate", out)

    def test_callees_exports_and_callers_of_imports(self):
        call, negate = (
            "%call = OpFunctionCall %float %helper %f %f\n",
            helper("OpFNegate %float %a"),
        )
        self.assertNotIn("OpFNegate", self.rewrite(SYNC + call, functions=negate))
        export = 'OpDecorate %helper LinkageAttributes "helper" Export'
        self.assertNotIn("OpFNegate", self.rewrite("", functions=negate, notes=export))
        body = "%call = OpFunctionCall %uint %import %uint_1\n%n = OpFNegate %float %f"
        self.assertNotIn("OpFNegate", self.rewrite(body, **imported("unknown", "uint", "uint")))
        self.assert_untouched(body, **imported("_Z12get_local_idj", "uint", "uint"), bits=32)

    def test_literals_that_the_driver_would_fold_are_hidden(self):
        for operation in (
            "OpFMul %float %f %float_m1",
            "OpFDiv %float %f %float_m1",
            "OpFSub %float %float_m0 %f",
        ):
            out = self.rewrite(f"{SYNC}%r = {operation}")
            self.assertRegex(out, r"OpBitcast %uint %float_n[01]\n.* u_min ")
            self.assertNotRegex(out, r"OpF\w+ %float .*%float_n")

    def test_constants_that_appear_after_inlining(self):
        for operation, constant in [
            ("OpFMul %float %a %b", "m1"),
            ("OpFDiv %float %a %b", "m1"),
            ("OpFSub %float %b %a", "m0"),
        ]:
            out = self.rewrite(
                f"{SYNC}%r = OpFunctionCall %float %helper %f %float_{constant}",
                functions=helper(operation),
            )
            self.assert_shape(
                out, "$ones = OpNot _ _\n$zero = OpNot _ $ones\nOpBitwiseXor %uint _ $zero"
            )
            self.assert_untouched(
                f"{SYNC}%r = OpFunctionCall %float %helper %f %float_2", functions=helper(operation)
            )

    def test_constants_from_variables_tables_folding_and_specialization(self):
        for source, declarations in [
            (
                "%v = OpVariable %private_float Function\nOpStore %v %float_m1\n%b = OpLoad %float %v",
                "",
            ),
            (
                "%b = OpLoad %float %table",
                "%table = OpVariable %constant_float UniformConstant %float_m1",
            ),
            ("%b = OpFSub %float %float_1 %float_2", ""),
            ("", "%b = OpSpecConstant %float 2"),
        ]:
            self.assertIn(
                "OpBitwiseXor",
                self.rewrite(f"{SYNC}{source}\n%r = OpFMul %float %f %b", declarations),
            )

    def test_a_second_run_leaves_the_factor_beside_a_hidden_one(self):
        either = "%b = OpSelect %float %c %f %float_m1\n"
        self.assertEqual(
            self.rewrite(f"{SYNC}{either}%r = OpFMul %float %b %float_m1").count(
                "OpBitcast %uint %float_n1"
            ),
            1,
        )

    def test_sign_bit_arithmetic_on_a_float(self):
        for opcode in ("OpBitwiseXor", "OpBitwiseOr", "OpIAdd"):
            out = self.rewrite(
                f"{SYNC}%bits = OpBitcast %uint %f\n%r = {opcode} %uint %bits %uint_0x80000000"
            )
            self.assert_shape(
                out,
                f"$m = OpExtInst %uint _ u_min %uint_2147483648 _\n{opcode} %uint _ $m",
            )
            self.assert_untouched(f"{SYNC}%r = {opcode} %uint %x %uint_0x80000000")

    def test_fast_subtraction_leaves_its_decoration_group(self):
        out = self.rewrite(
            SYNC + "%s = OpFAdd %float %f %f\n%n = OpFSub %float %f %s",
            notes="""OpName %s "s"
            OpName %n "n"
            OpDecorate %group FPFastMathMode Fast
            %group = OpDecorationGroup
            OpGroupDecorate %group %s %n""",
        )
        self.assert_shape(out, "OpGroupDecorate _ %s")
        self.assertNotIn("OpDecorate %n", out)

    def test_a_uniform_factor_stays(self):
        self.assert_untouched(
            SYNC + "%g = OpConvertUToF %float %y\n%r = OpFMul %float %g %float_m1"
        )

    def test_near_misses_stay(self):
        self.assert_untouched("%n = OpFNegate %float %f")
        self.assert_untouched("OpMemoryBarrier %uint_2 %uint_272\n%n = OpFNegate %float %f")
        self.assert_untouched(SYNC, functions=helper("OpFNegate %float %a"))
        self.assert_untouched("", functions=helper("OpFNegate %float %a", BARRIER))
        self.assert_untouched(
            SYNC
            + "%a = OpFMul %float %f %float_m2\n%b = OpFSub %float %float_0 %f\n%d = OpFDiv %float %float_m1 %f"
        )
