from ..shapes import Shapes, module


class ConstantPointers(Shapes):
    rule = "constant-pointers"

    def chain(self, indices, kind="uchar", table="a8_uint"):
        return f"""%t = OpVariable %constant_{table} UniformConstant %null_{table}
            %p = OpSpecConstantOp %constant_{kind} InBoundsPtrAccessChain %t {indices}"""

    def test_byte_offsets_of_both_producers(self):
        for indices in ("%ulong_4", "%null_uint %ulong_4"):
            for table in ("a8_uint", "a2_a8_uchar", "pair"):
                self.assert_shape(
                    self.rewrite("", self.chain(indices, table=table)),
                    """$b = OpSpecConstantOp %_ptr_UniformConstant_uchar Bitcast _
                    OpSpecConstantOp _ InBoundsPtrAccessChain $b %ulong_4""",
                )

    def test_an_offset_that_looks_like_a_member(self):
        record = "%record = OpTypeStruct %ushort %uchar %uchar\n"
        self.assertIn(
            "Bitcast", self.rewrite("", record + self.chain("%null_uint %ulong_2", table="record"))
        )
        self.assert_untouched("", record + self.chain("%null_uint %uint_2", table="record"))

    def test_well_typed_chains_stay(self):
        self.assert_untouched("", self.chain("%null_uint %ulong_4", "uint"))
        self.assert_untouched("", self.chain("%null_uint %ulong_4", table="a8_uchar"))

    def test_indices_of_unknown_meaning(self):
        self.assert_reported("unknown", module("", self.chain("%uint_1 %ulong_4")))
        self.assert_reported("unknown", module("", self.chain("%null_uint %ulong_4", "ushort")))

    def test_a_member_of_the_wrong_type(self):
        rows = "\n%rows = OpSpecConstantComposite %a2_constant_uint %p %t"
        out = self.repair(
            "OpSpecConstantComposite", "", self.chain("%null_uint %ulong_4", "uint") + rows
        )
        self.assert_shape(out, "$c = OpSpecConstantOp _ Bitcast _\nOpSpecConstantComposite _ _ $c")

    def test_a_variable_as_a_member(self):
        table = """%t = OpVariable %constant_uint UniformConstant %uint_1
            %rows = OpConstantComposite %a1_constant_uint %t"""
        out = self.repair("must only have constant", "", table)
        self.assert_shape(out, "$c = OpSpecConstantOp _ Bitcast _\nOpSpecConstantComposite _ $c")

    def test_composites_around_a_specialization_constant(self):
        nested = """%n = OpSpecConstant %uint 1
            %inner = OpConstantComposite %pair %n %n
            %outer = OpConstantComposite %a1_pair %inner
            %plain = OpConstantComposite %pair %uint_1 %uint_1"""
        out = self.repair("spec constant operands", "", nested)
        self.assertEqual(
            (out.count("OpSpecConstantComposite"), out.count("OpConstantComposite")), (2, 1)
        )
