from ..shapes import Shapes, edited, helper, legalize, module


class Interfaces(Shapes):
    rule = "interfaces"

    tables = """%t = OpVariable %constant_uint UniformConstant %uint_1
        %p = OpSpecConstantOp %constant_float Bitcast %t
        %rows = OpVariable %constant_constant_float UniformConstant %p
        %unused = OpVariable %constant_uint UniformConstant %uint_2"""
    notes = 'OpName %t "t"\nOpName %rows "rows"\nOpName %unused "unused"'

    def listing(self, variables):
        reader = helper("g", body="%v = OpLoad %constant_float %rows")
        whole = module("%r = OpFunctionCall %uint %g %x", self.tables, reader, notes=self.notes)
        return edited(whole, '"k" %t %rows %unused', f'"k" {variables}')

    def test_through_calls_initializers_and_constants(self):
        for listed in ("", "%rows", "%rows %rows %t"):
            entry = self.settle(self.listing(listed)).split("OpEntryPoint")[1].splitlines()[0]
            self.assertEqual([entry.count(name) for name in ("%t", "%rows", "%unused")], [1, 1, 0])

    def test_a_complete_list_stays(self):
        complete = self.listing("%rows %t")
        self.assertEqual(legalize(complete, *self.only()), complete)

    def test_before_1_4_only_inputs_are_listed(self):
        self.assert_untouched("%v = OpLoad %uint %t", self.tables, version="1.2")
