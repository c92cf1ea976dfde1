from ..shapes import UNTYPED, Shapes


class RepeatedBuiltIn(Shapes):
    rule = "repeated-built-in"
    notes = "OpDecorate %early BuiltIn GlobalInvocationId"

    def test_uses_go_to_the_first_which_gets_listed(self):
        for version in ("1.0", "1.4"):
            out = self.rewrite(
                "", "%early = OpVariable %input_v3ulong Input", notes=self.notes, version=version
            )
            self.assertEqual(out.count(" BuiltIn "), 1)
            self.assert_shape(
                out, "OpDecorate $first BuiltIn GlobalInvocationId\nOpLoad %v3ulong $first"
            )

    def test_another_type_is_reported(self):
        self.assert_left(
            "differ in type", "", "%early = OpVariable %input_v3uint Input", notes=self.notes
        )

    def test_another_built_in_stays(self):
        notes = "OpDecorate %early BuiltIn LocalInvocationId"
        self.assert_untouched("", "%early = OpVariable %input_v3ulong Input", notes=notes)

    def test_untyped_variables(self):
        variable = "OpUntypedVariableKHR %untyped_input Input"
        notes = "OpDecorate %one BuiltIn GlobalSize\nOpDecorate %two BuiltIn GlobalSize"
        body, first = "%r = OpLoad %v3ulong %two", f"%one = {variable} %v3ulong\n%two = "
        out = self.rewrite(body, f"{first}{variable} %v3ulong", head=UNTYPED, notes=notes)
        self.assertEqual(out.count("BuiltIn GlobalSize"), 1)
        for second in (f"{variable} %v4ulong", "OpVariable %input_v3ulong Input"):
            self.assert_left("differ in type", body, first + second, head=UNTYPED, notes=notes)

    def test_a_use_by_another_global(self):
        out = self.rewrite(
            "",
            """%early = OpVariable %input_v3ulong Input
            %late = OpVariable %input_v3ulong Input
            %cast = OpSpecConstantOp %input_ulong Bitcast %late""",
            notes="OpDecorate %early BuiltIn GlobalSize\nOpDecorate %late BuiltIn GlobalSize",
        )
        self.assert_shape(
            out, "OpDecorate $first BuiltIn GlobalSize\nOpSpecConstantOp _ Bitcast $first"
        )
