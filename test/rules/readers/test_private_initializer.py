from ..shapes import Shapes


class PrivateInitializer(Shapes):
    rule = "private-initializer"

    def test_numbers_and_aggregates(self):
        for kind, value in (
            ("uint", "%uint_7"),
            ("pair", "%null_pair"),
            ("a8_uint", "%null_a8_uint"),
        ):
            out = self.rewrite(f"%v = OpVariable %private_{kind} Function {value}")
            self.assert_shape(out, "$v = OpVariable _ Function\nOpStore $v _\nOpLoad %v3ulong _")

    def test_other_variables_stay(self):
        table = "%table = OpVariable %constant_uint UniformConstant %uint_7"
        self.assert_untouched("%v = OpVariable %private_uint Function", globals=table)
