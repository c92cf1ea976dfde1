from ..shapes import Shapes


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
                self.rewrite(test),
                "$ones = OpNot _ _\n$zero = OpNot _ $ones\nOpBitwiseXor _ _ $zero",
            )

    def test_other_uses_of_a_product_stay(self):
        self.assert_untouched(self.product + "%t = OpULessThan %bool %p %id")
        self.assert_untouched(self.product + "%t = OpULessThan %bool %p %ulong_1000")
        self.assert_untouched("%h = OpExtInst %uint %cl u_mul_hi %x %y\nOpStore %out %h")
        self.assert_untouched(
            "%h = OpExtInst %ulong %cl u_mul_hi %id %id\n%t = OpIEqual %bool %h %ulong_0"
        )
