from ..shapes import Shapes


def imported(name, returns, *takes):
    parameters = "".join(f"%p{i} = OpFunctionParameter %{kind}\n" for i, kind in enumerate(takes))
    signature = "__".join([returns, *takes])
    return {
        "functions": f"%g = OpFunction %{returns} None %fn_{signature}\n{parameters}OpFunctionEnd",
        "notes": f'OpDecorate %g LinkageAttributes "{name}" Import',
    }


class ImportedBuiltIns(Shapes):
    rule = "imported-built-ins"

    def test_a_known_dimension(self):
        out = self.rewrite(
            "%r = OpFunctionCall %ulong %g %uint_1",
            **imported("_Z12get_local_idj", "ulong", "uint"),
        )
        self.assert_shape(
            out, "$all = OpLoad %v3ulong %gl_LocalInvocationID\nOpCompositeExtract %ulong $all 1"
        )
        self.assertNotIn("Import", out.replace("ExtInstImport", ""))

    def test_a_size_is_1_beyond_the_last_dimension(self):
        out = self.rewrite(
            "%r = OpFunctionCall %ulong %g %x", **imported("_Z14get_local_sizej", "ulong", "uint")
        )
        self.assert_shape(
            out,
            "$a = OpSelect %ulong _ _ %ulong_1\n$b = OpSelect %ulong _ _ $a\nOpSelect %ulong _ _ $b",
        )

    def test_scalars(self):
        for name, kind in (
            ("_Z16get_sub_group_idv", "uint"),
            ("_Z19get_local_linear_idv", "ulong"),
        ):
            out = self.rewrite(f"%r = OpFunctionCall %{kind} %g", **imported(name, kind))
            self.assertIn(f"OpTypePointer Input %{kind}", out)

    def test_barriers(self):
        for name, flags, operands in (
            ("_Z7barrierj", "%uint_1", "%uint_2 %uint_2 %uint_272"),
            ("_Z17sub_group_barrierj", "%uint_2", "%uint_3 %uint_3 %uint_528"),
            ("_Z7barrierj", "%y", "%uint_2 %uint_2 %uint_2832"),
        ):
            out = self.rewrite(
                f"%r = OpFunctionCall %void %g {flags}", **imported(name, "void", "uint")
            )
            self.assert_shape(out, f"OpControlBarrier {operands}")

    def test_other_imports_and_types(self):
        self.assert_untouched(
            "%r = OpFunctionCall %uint %g %x", **imported("_Z4mainj", "uint", "uint")
        )
        self.assert_left(
            "another type",
            "%r = OpFunctionCall %float %g %x",
            **imported("_Z12get_local_idj", "float", "uint"),
        )
