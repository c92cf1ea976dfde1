from ..shapes import Shapes


class AddressTables(Shapes):
    rule = "address-tables"
    loses = True
    tables = """%t = OpVariable %constant_uint UniformConstant %uint_7
        %row = OpTypeStruct %uint %constant_uint
        %address = OpSpecConstantOp %constant_uint Bitcast %t
        %first = OpSpecConstantComposite %row %uint_1 %address
        %both = OpSpecConstantComposite %a2_row %first %first
        %rows = OpVariable %constant_a2_row UniformConstant %both"""
    member = "%p = OpAccessChain %constant_constant_uint %rows %x %uint_1\n"

    def test_a_load_chooses_by_its_offset(self):
        self.assert_shape(
            self.rewrite(self.member + "%q = OpLoad %constant_uint %p", self.tables),
            """$null = OpConstantNull %_ptr_UniformConstant_uint
            OpSpecConstantComposite _ %uint_1 $null
            $offset = OpISub %ulong _ _
            OpIEqual %bool $offset %ulong_8
            OpIEqual %bool $offset %ulong_24
            $address = OpSelect %ulong _ _ _
            OpConvertUToPtr _ $address""",
        )

    def test_other_members_are_loaded_as_before(self):
        body = "%p = OpAccessChain %constant_uint %rows %x %uint_0\n%n = OpLoad %uint %p"
        self.assertNotIn("OpSelect", self.rewrite(body, self.tables))

    def test_other_uses(self):
        for use in ("%n = OpConvertPtrToU %ulong %p", "%all = OpLoad %a2_row %rows"):
            self.assert_left("more than loads", self.member + use, self.tables)

    def test_a_table_of_numbers_stays(self):
        self.assert_untouched(
            "",
            """%n = OpSpecConstant %uint 1
            %both = OpSpecConstantComposite %pair %n %n
            %t = OpVariable %constant_pair UniformConstant %both""",
        )
