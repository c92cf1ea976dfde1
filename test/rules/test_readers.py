from lab import tools

from .shapes import Shapes, module

NOTES = 'OpExtension "SPV_KHR_non_semantic_info"\n%notes = OpExtInstImport "NonSemantic.Notes"'


class NonSemantic(Shapes):
    rule = "non-semantic"

    def test_set_instructions_names_and_extension_go(self):
        out = self.rewrite(
            "%remark = OpExtInst %void %notes 1 %x %early",
            "%early = OpExtInst %void %notes 2",
            head=NOTES,
            notes='OpName %remark "remark"',
        )
        self.assertNotRegex(out, "NonSemantic|non_semantic|remark|OpExtInst %void")

    def test_debug_information_stays_with_its_extension(self):
        head = NOTES + '\n%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"'
        none = "%none = OpExtInst %void %debug DebugInfoNone"
        out = self.rewrite("%remark = OpExtInst %void %notes 1 %x", none, head=head)
        self.assertRegex(out, "(?s)non_semantic_info.*DebugInfo.100.*DebugInfoNone")
        self.assertNotIn("Notes", out)
        self.assert_left("debug information is kept", "", none, head=head)

    def test_other_sets_stay(self):
        self.assert_untouched("%r = OpExtInst %float %cl sqrt %f")


class Version(Shapes):
    rule = "version"

    def test_lowered(self):
        for version in ("1.5", "1.6"):
            self.assertIn("; Version: 1.4", self.rewrite("", version=version))

    def test_older_headers_stay(self):
        for version in ("1.0", "1.2", "1.4"):
            self.assert_untouched("", version=version)

    def test_blockers_are_named(self):
        self.assert_left("DotProduct", "", head="OpCapability DotProduct", version="1.6")
        self.assert_left("NonSemantic", "", head=NOTES.split("\n")[1], version="1.6")
        self.assert_left(
            "run-time lane",
            "%r = OpGroupNonUniformBroadcast %uint %uint_3 %x %y",
            head="OpCapability GroupNonUniformBallot",
            version="1.5",
        )

    def test_a_declared_extension_lifts_the_block(self):
        head = 'OpCapability DotProduct\nOpExtension "SPV_KHR_integer_dot_product"'
        self.assertIn("; Version: 1.4", self.rewrite("", head=head, version="1.6"))


class ByValStruct(Shapes):
    rule = "byval-struct"
    notes = "OpDecorate %value FuncParamAttr ByVal\nOpDecorate %value Alignment 4"

    def test_array_is_wrapped_and_keeps_its_decorations(self):
        parameter = "%value = OpFunctionParameter %private_a3_uint"
        out = self.rewrite("%r = OpLoad %a3_uint %value", params=parameter, notes=self.notes)
        self.assert_shape(
            out,
            """OpDecorate $new FuncParamAttr ByVal
            OpDecorate $new Alignment 4
            $wrapper = OpTypeStruct %_arr_uint_uint_3
            $pointer = OpTypePointer Function $wrapper
            $new = OpFunctionParameter $pointer
            $old = OpBitcast _ $new
            OpLoad _ $old""",
        )

    def test_the_twin_that_drivers_run_is_wrapped_too(self):
        out = self.rewrite(
            "%call = OpFunctionCall %void %twin %value",
            functions="""%twin = OpFunction %void None %fn_void__private_uint
                %inner = OpFunctionParameter %private_uint
                %start = OpLabel
                OpReturn
                OpFunctionEnd""",
            params="%value = OpFunctionParameter %private_uint",
            notes=f'OpName %twin "k"\n{self.notes}\nOpDecorate %inner FuncParamAttr ByVal',
        )
        self.assertEqual(out.count("OpFunctionParameter %_ptr_Function__struct"), 2)

    def test_structs_and_plain_pointers_stay(self):
        self.assert_untouched(
            "", params="%value = OpFunctionParameter %private_pair", notes=self.notes
        )
        self.assert_untouched("", params="%value = OpFunctionParameter %global_a3_uint")


class Copies(Shapes):
    rule = "copy-memory"
    body = "%a = OpVariable %private_t Function\n%b = OpVariable %private_t Function\n"

    def test_size_follows_the_layout(self):
        for members, notes, size in [
            ("%uchar %v3float", "", 32),
            ("%uchar %ulong %ushort", "", 24),
            ("%uchar %ulong %ushort", "OpDecorate %t CPacked", 11),
            ("%uchar %global_uint", "", 16),
        ]:
            copy = self.body + "OpCopyMemory %a %b Volatile|Aligned 1"
            out = self.rewrite(copy, f"%t = OpTypeStruct {members}", notes=notes)
            self.assert_shape(out, f"OpCopyMemorySized _ _ %ulong_{size} Volatile|Aligned 1")

    def test_pointers_are_narrow_in_physical32(self):
        out = self.rewrite(
            self.body + "OpCopyMemory %a %b", "%t = OpTypeStruct %uchar %global_uint", bits=32
        )
        self.assert_shape(out, "OpCopyMemorySized _ _ %uint_8")

    def test_a_specializable_length_is_not_folded(self):
        types = "%n = OpSpecConstant %uint 3\n%t = OpTypeArray %uint %n"
        out = self.rewrite(self.body + "OpCopyMemory %a %b", types)
        self.assert_shape(out, "$size = OpConvertPtrToU %ulong _\nOpCopyMemorySized _ _ $size")

    def test_the_sized_form_stays(self):
        self.assert_untouched("OpCopyMemorySized %out %in %ulong_4")


class CopyLogical(Shapes):
    rule = "copy-logical"
    body = """%p = OpBitcast %global_from %in
        %a = OpLoad %from %p
        %b = OpCopyLogical %to %a
        %r = OpCompositeExtract %uchar %b 0
        %wide = OpUConvert %uint %r
        OpStore %out %wide"""

    def types(self, member):
        return f"%from = OpTypeStruct %uchar {member}\n%to = OpTypeStruct %uchar {member}"

    def test_small_and_large_and_packed(self):
        for member in ("%uint", "%a100_uint"):
            for notes in ("", "OpDecorate %to CPacked"):
                self.assertNotIn(
                    "OpCopyLogical", self.rewrite(self.body, self.types(member), notes=notes)
                )

    def test_too_many_members_to_repack(self):
        self.assert_left(
            "too many members",
            "%p = OpBitcast %global_a5000_from %in\n%a = OpLoad %a5000_from %p\n%b = OpCopyLogical %a5000_to %a",
            self.types("%uint"),
            notes="OpDecorate %to CPacked",
        )

    def test_other_aggregates_stay(self):
        self.assert_untouched("%p = OpBitcast %global_pair %in\n%a = OpLoad %pair %p")


class PointerCompare(Shapes):
    rule = "pointer-compare"

    def test_comparison(self):
        out = self.rewrite(
            "%a = OpPtrEqual %bool %own %in\n%b = OpPtrNotEqual %bool %own %in", bits=32
        )
        self.assert_shape(
            out, "$a = OpConvertPtrToU %uint _\nOpIEqual %bool $a _\nOpINotEqual %bool _ _"
        )

    def test_difference_counts_elements_and_is_signed(self):
        self.assert_shape(
            self.rewrite("%d = OpPtrDiff %uint %in %own"),
            "$bytes = OpISub %ulong _ _\n$count = OpSDiv %ulong $bytes %ulong_4\nOpSConvert %uint $count",
        )

    def test_addresses_stay(self):
        self.assert_untouched("%a = OpConvertPtrToU %ulong %own\n%b = OpIEqual %bool %a %id")


class FloatRemainder(Shapes):
    rule = "float-remainder"

    def test_frem(self):
        self.assert_shape(
            self.rewrite("%r = OpFRem %float %f %float_3"), "OpExtInst %float _ fmod _ %float_3"
        )

    def test_fmod_of_vectors_compares_signs(self):
        out = self.rewrite("%r = OpFMod %v4double %undef_v4double %null_v4double", version="1.0")
        self.assert_shape(
            out,
            "$r = OpExtInst %v4double _ fmod _ $b\n$s = OpFAdd %v4double $r $b\nOpSelect %v4double _ $s $r",
        )

    def test_integer_remainders_stay(self):
        self.assert_untouched("%r = OpSMod %uint %x %y")


class MixedWidth(Shapes):
    rule = "mixed-width"

    def test_shifts(self):
        for shift in ("LeftLogical", "RightLogical", "RightArithmetic"):
            out = self.rewrite(f"%r = OpShift{shift} %v2ushort %undef_v2ushort %null_v2ulong")
            self.assert_shape(out, f"$by = OpUConvert %v2ushort _\nOpShift{shift} %v2ushort _ $by")

    def test_bit_count_is_made_at_the_width_of_its_operand(self):
        self.assert_shape(
            self.rewrite("%r = OpBitCount %uchar %id"),
            "$n = OpBitCount %ulong _\nOpUConvert %uchar $n",
        )

    def test_equal_widths_stay(self):
        self.assert_untouched("%a = OpShiftLeftLogical %uint %x %y\n%b = OpBitCount %uint %x")


class CompositeConstruct(Shapes):
    rule = "composite-construct"

    def test_shorter_vector(self):
        self.assert_shape(
            self.rewrite("%r = OpCompositeConstruct %v4uint %uint_7 %null_v2uint %uint_9"),
            """$a = OpCompositeInsert %v4uint %uint_7 _ 0
            $lane = OpCompositeExtract %uint _ 1
            $b = OpCompositeInsert %v4uint $lane _ 2
            OpCompositeInsert %v4uint %uint_9 $b 3""",
        )

    def test_run_time_struct(self):
        self.assertNotIn("Construct", self.rewrite("%r = OpCompositeConstruct %pair %x %y"))

    def test_constants_stay(self):
        self.assert_untouched("%r = OpCompositeConstruct %v2uint %uint_1 %uint_2")


class NestedInsert(Shapes):
    rule = "nested-insert"

    def test_one_level_at_a_time(self):
        self.assert_shape(
            self.rewrite("%r = OpCompositeInsert %a2_a3_v4uint %x %null_a2_a3_v4uint 1 2 3"),
            """$row = OpCompositeExtract _ $all 1
            $vector = OpCompositeExtract %v4uint $row 2
            $a = OpCompositeInsert %v4uint _ $vector 3
            $b = OpCompositeInsert _ $a $row 2
            OpCompositeInsert _ $b $all 1""",
        )

    def test_one_index_stays(self):
        self.assert_untouched("%r = OpCompositeInsert %pair %x %null_pair 1")


class NestedExtract(Shapes):
    rule = "nested-extract"

    def test_vector_first(self):
        out = self.rewrite("%r = OpCompositeExtract %uint %null_a2_a3_v4uint 1 2 3")
        self.assert_shape(
            out, "$v = OpCompositeExtract %v4uint _ 1 2\nOpCompositeExtract %uint $v 3"
        )

    def test_indices_that_enter_no_vector_stay(self):
        self.assert_untouched("%r = OpCompositeExtract %v4uint %null_a2_a3_v4uint 1 2")


class PhiEdges(Shapes):
    rule = "phi-edges"
    ending = (
        "%other = OpLabel\nOpBranch %join\n%join = OpLabel\n%r = OpPhi %uint %x %entry %y %other"
    )

    def test_switch_with_wide_literals(self):
        switch = "OpSelectionMerge %join None\nOpSwitch %id %join 8589934592 %join 5 %other\n"
        self.assert_shape(
            self.rewrite(switch + self.ending),
            """OpSwitch _ $between 8589934592 $between 5 _
            $between = OpLabel
            OpBranch $join
            $join = OpLabel
            OpPhi %uint _ $between _ _""",
        )

    def test_branch(self):
        out = self.rewrite(
            "OpBranchConditional %c %join %join\n%join = OpLabel\n%r = OpPhi %uint %x %entry"
        )
        self.assert_shape(out, "OpBranchConditional _ $between $between\nOpPhi %uint _ $between")

    def test_a_repeated_predecessor_becomes_one(self):
        binary = module(
            "OpBranchConditional %c %j %j\n%j = OpLabel\n%r = OpPhi %uint %x %entry %x %entry"
        )
        self.assertEqual(tools.invalidity(tools.legalize(binary)), "")

    def test_single_edges_and_blocks_without_a_phi_stay(self):
        self.assert_untouched("OpSwitch %x %join 1 %other 2 %other\n" + self.ending)


class RepeatedBuiltIn(Shapes):
    rule = "repeated-built-in"
    notes = "OpDecorate %early BuiltIn GlobalInvocationId"

    def test_uses_go_to_the_first_which_gets_listed(self):
        for version in ("1.0", "1.4"):
            out = self.rewrite(
                "", "%early = OpVariable %input_v3ulong Input", notes=self.notes, version=version
            )
            self.assertEqual(out.count(" BuiltIn "), 1)
            self.assert_shape(
                out, "OpDecorate $first BuiltIn GlobalInvocationId\nOpLoad %v3ulong $first"
            )

    def test_another_type_is_reported(self):
        self.assert_left(
            "differ in type", "", "%early = OpVariable %input_v3uint Input", notes=self.notes
        )

    def test_another_built_in_stays(self):
        notes = "OpDecorate %early BuiltIn LocalInvocationId"
        self.assert_untouched("", "%early = OpVariable %input_v3ulong Input", notes=notes)
