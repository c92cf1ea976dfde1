from .shapes import Shapes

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


class UnitArrayChain(Shapes):
    rule = "unit-array-chain"
    base = "%b = OpBitcast %global_a2_a1_a4_uint %in\n"

    def test_cut_at_the_run_time_index(self):
        self.assert_shape(
            self.rewrite(
                self.base + "%p = OpInBoundsAccessChain %global_uint %b %uint_1 %x %uint_3"
            ),
            """$unit = OpInBoundsAccessChain _ _ %uint_1
            $row = OpBitcast %_ptr_CrossWorkgroup__arr_uint_uint_4 $unit
            OpInBoundsPtrAccessChain %_ptr_CrossWorkgroup_uint $row _ %uint_3""",
        )

    def test_a_literal_index_stays(self):
        self.assert_untouched(self.base + "%p = OpAccessChain %global_uint %b %x %uint_0 %y")


class FilledTable(Shapes):
    rule = "filled-table"
    table = "%t = OpVariable %private_a8_uint Function\n"
    fill = "OpStore %t %null_a8_uint\n"
    read = "%p = OpInBoundsAccessChain %private_uint %t %x\n%r = OpLoad %uint %p\nOpStore %out %r"

    def test_a_store_or_a_copy_of_constants(self):
        zeros = "%zeros = OpVariable %constant_a8_uint UniformConstant %null_a8_uint"
        for fill in (self.fill, "OpCopyMemorySized %t %zeros %ulong_32\n"):
            out = self.rewrite(self.table + fill + self.read, zeros)
            self.assert_shape(out, "$t = OpVariable _ Function\nOpLifetimeStart $t 0")

    def test_an_initializer_is_copied_in_after_the_start(self):
        self.assert_shape(
            self.rewrite("%t = OpVariable %private_a8_uint Function %null_a8_uint\n" + self.read),
            """$zeros = OpVariable _ UniformConstant _
            $t = OpVariable _ Function
            OpLifetimeStart $t 0
            OpCopyMemorySized $t $zeros %ulong_32""",
        )

    def test_safe_tables_stay(self):
        self.assert_untouched(self.table + "OpLifetimeStart %t 0\n" + self.fill + self.read)
        self.assert_untouched(self.table + self.fill + self.read.replace("%t %x", "%t %uint_3"))
        self.assert_untouched(self.table + self.read + "\nOpStore %p %y")
