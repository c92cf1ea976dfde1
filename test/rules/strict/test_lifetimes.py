from ..shapes import Shapes


class Lifetimes(Shapes):
    rule = "lifetimes"

    variables = """%a = OpVariable %private_uint Function
        %b = OpVariable %private_float Function
        OpLifetimeStart %b 0
        OpLifetimeStop %b 0
        """

    def test_all_markers_of_that_variable_go(self):
        body = "%g = OpPtrCastToGeneric %generic_uint %a\nOpLifetimeStart %g 0\nOpLifetimeStop %a 0"
        self.assertEqual(
            self.repair("Function storage class", self.variables + body).count("OpLifetime"), 2
        )

    def test_an_unknown_pointer_takes_those_of_its_function(self):
        body = "%g = OpConvertUToPtr %generic_uint %id\nOpLifetimeStart %g 0"
        self.assertNotIn("OpLifetime", self.repair("Function storage class", self.variables + body))

    def test_valid_markers_stay(self):
        self.assert_untouched(self.variables)
