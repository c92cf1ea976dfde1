from ..shapes import Shapes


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
