from ..shapes import ODD_WIDTHS, Shapes, findings, module

TABLE = (
    "%table = OpVariable %private_a8_uint Function\n%base = OpBitcast %private_a4_uchar %table\n"
)
STEP = "%p = OpInBoundsPtrAccessChain %private_a4_uchar %base "


class ByteChains(Shapes):
    rule = "byte-chains"

    def test_narrow_index_is_sign_extended_before_scaling(self):
        self.assert_shape(
            self.rewrite(TABLE + "%i = OpUConvert %uchar %x\n" + STEP + "%i"),
            """$wide = OpSConvert %ulong _
            $offset = OpIMul %ulong $wide %ulong_4
            $bytes = OpBitcast %_ptr_Function_uchar _
            $moved = OpInBoundsPtrAccessChain %_ptr_Function_uchar $bytes $offset
            OpBitcast %_ptr_Function__arr_uchar_uint_4 $moved""",
        )

    def test_negative_literal(self):
        out = self.rewrite(TABLE + STEP + "%uchar_255", bits=32)
        self.assert_shape(out, "OpInBoundsPtrAccessChain %_ptr_Function_uchar _ %uint_4294967292")

    def test_every_opcode_and_the_whole_chain_through_wrappers(self):
        for opcode, element in [("AccessChain", ""), ("InBoundsAccessChain", ""),
                                ("PtrAccessChain", "%uint_1"), ("InBoundsPtrAccessChain", "%uint_1")]:  # fmt: skip
            out = self.rewrite(
                f"%v = OpVariable %private_w Function\n%p = Op{opcode} %private_uchar %v {element} %uint_0 %id %uint_2",
                "%w = OpTypeStruct %a3_a4_uchar",
            )
            kind = "InBounds" * ("InBounds" in opcode)
            self.assert_shape(
                out,
                f"""$rows = OpIMul %ulong _ %ulong_4
                $offset = OpIAdd %ulong $rows %ulong_{14 if element else 2}
                Op{kind}PtrAccessChain %_ptr_Function_uchar _ $offset""",
            )

    def test_generic_pointers_unless_known_to_be_global(self):
        step = "\n%p = OpPtrAccessChain %generic_a4_uchar %g %id"
        out = self.rewrite("%g = OpConvertUToPtr %generic_a4_uchar %id" + step)
        self.assertIn("OpPtrAccessChain %_ptr_Generic_uchar", out)
        self.assert_untouched(
            "%b = OpBitcast %global_a4_uchar %in\n%g = OpPtrCastToGeneric %generic_a4_uchar %b"
            + step
        )

    def test_specializable_length(self):
        out = self.rewrite(
            "%v = OpVariable %private_t Function\n%p = OpPtrAccessChain %private_t %v %id",
            "%n = OpSpecConstant %uint 4\n%t = OpTypeArray %uchar %n",
        )
        self.assert_shape(out, "$size = OpConvertPtrToU %ulong _\nOpIMul %ulong _ $size")

    def test_other_memory_and_other_types_stay(self):
        self.assert_untouched(
            "%b = OpBitcast %global_a4_uchar %in\n%p = OpPtrAccessChain %global_a4_uchar %b %id"
        )
        self.assert_untouched(TABLE + "%p = OpAccessChain %private_uint %table %id")
        self.assert_untouched(
            "%v = OpVariable %private_t Function\n%p = OpAccessChain %private_uchar %v %uint_1 %id",
            "%t = OpTypeStruct %uint %a4_uchar",
        )

    def test_an_array_stride_is_reported_unless_it_is_the_natural_one(self):
        for notes in (
            "OpDecorate %a4_uchar ArrayStride 2",
            "OpDecorate %private_a4_uchar ArrayStride 8",
        ):
            self.assert_reported("ArrayStride", module(TABLE + STEP + "%id", notes=notes))
        natural = module(TABLE + STEP + "%id", notes="OpDecorate %a4_uchar ArrayStride 1")
        self.assertEqual([found["left_because"] for found in findings(natural)], [None])

    def test_an_index_of_over_64_bits(self):
        self.assertIn("OpSConvert", self.rewrite(TABLE + STEP + "%undef_u128", head=ODD_WIDTHS))
