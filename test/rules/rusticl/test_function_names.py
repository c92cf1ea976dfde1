from ..shapes import Shapes, helper


class FunctionNames(Shapes):
    rule = "function-names"

    call = "%r = OpFunctionCall %uint %g %x"

    def test_a_called_function_gets_a_name(self):
        self.assertEqual(
            self.rewrite(self.call, functions=helper("g") + helper("h")).count('"unnamed.'), 1
        )

    def test_a_name_stays(self):
        self.assert_untouched(self.call, functions=helper("g"), notes='OpName %g "g"')
