from ..shapes import UNTYPED, Shapes
from .test_byte_chains import STEP, TABLE


class TypedChains(Shapes):
    rule = "typed-chains"

    def test_steps_over_the_variables_elements(self):
        out = self.rewrite(TABLE + STEP + "%id")
        self.assert_shape(
            out,
            "$id = OpCompositeExtract %ulong _ 0\nOpInBoundsPtrAccessChain %_ptr_Function_uint _ $id",
        )

    def test_a_wider_stride_is_a_multiple(self):
        out = self.rewrite(
            TABLE
            + "%rows = OpBitcast %private_a12_uchar %table\n%p = OpPtrAccessChain %private_a12_uchar %rows %id"
        )
        self.assert_shape(
            out, "$n = OpIMul %ulong _ %ulong_3\nOpPtrAccessChain %_ptr_Function_uint _ $n"
        )

    def test_what_is_not_provable_is_left_to_byte_chains(self):
        self.assert_untouched(TABLE.replace("a8_uint", "a8_ulong") + STEP + "%id")
        self.assert_untouched(TABLE + "%p = OpPtrAccessChain %private_uchar %base %id %uint_1")
        self.assert_untouched("%base = OpConvertUToPtr %private_a4_uchar %id\n" + STEP + "%id")

    def test_a_write_at_a_divergent_index_is_left_to_byte_chains(self):
        write = "\n%cell = OpBitcast %private_uint %p\nOpStore %cell %x"
        self.assert_untouched(TABLE + STEP + "%id" + write)
        self.assertIn("%_ptr_Function_uint", self.rewrite(TABLE + STEP + "%y" + write))

    def test_an_untyped_variable(self):
        out = self.rewrite(
            """%table = OpUntypedVariableKHR %untyped_private Function %a8_uint
            %p = OpUntypedPtrAccessChainKHR %untyped_private %a4_uchar %table %id""",
            head=UNTYPED,
        )
        self.assertIn("OpPtrAccessChain %_ptr_Function_uint", out)
