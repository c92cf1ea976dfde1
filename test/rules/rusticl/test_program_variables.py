from ..shapes import Shapes, helper


class ProgramVariables(Shapes):
    rule = "program-variables"
    loses = True

    table = "%t = OpVariable %global_a4_uint CrossWorkgroup %null_a4_uint"
    element = "%p = OpAccessChain %global_uint %t %x\n"

    def test_an_unused_one_leaves_the_interface_too(self):
        self.assertNotRegex(
            self.rewrite("", self.table, notes='OpName %t "t"'), "OpVariable .* CrossWorkgroup|%t"
        )

    def test_one_that_is_read_here_and_in_a_callee(self):
        body = (
            self.element + "%q = OpSelect %global_uint %c %p %own\n%r = OpFunctionCall %uint %g %q"
        )
        reader = helper("g", body="%v = OpLoad %uint %g_x", takes="global_uint")
        self.assert_shape(
            self.rewrite(body, self.table, reader, notes="OpDecorate %t Alignment 16"),
            """OpDecorate $t Alignment 16
            $t = OpVariable _ UniformConstant _
            $address = OpConvertPtrToU %ulong $t
            $sum = OpIAdd %ulong $address _
            $p = OpConvertUToPtr _ $sum
            OpAccessChain _ $p _""",
        )

    def test_one_that_may_be_written(self):
        writer = helper("g", body="OpStore %g_x %uint_1", takes="global_uint")
        for use in (
            "OpStore %p %x",
            "OpCopyMemory %p %own",
            "%r = OpAtomicIAdd %uint %p %uint_1 %uint_0 %x",
            "%n = OpConvertPtrToU %ulong %p",
            "%r = OpFunctionCall %uint %g %p",
        ):
            self.assert_left("may be written", self.element + use, self.table, writer)

    def test_one_that_is_declared_constant(self):
        self.rewrite(
            self.element + "%n = OpConvertPtrToU %ulong %p",
            self.table,
            notes="OpDecorate %t Constant",
        )

    def test_an_address_in_a_constant(self):
        address = "\n%a = OpSpecConstantOp %global_uint Bitcast %t"
        self.assert_left("address", "", self.table + address)
