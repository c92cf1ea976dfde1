import re

from ..shapes import ODD_WIDTHS, Shapes

AGGREGATE_VALUE = r"= Op(?!Type|Constant|SpecConstant|Undef)\w+ %(_struct|_arr)"


def swap(kind, control="None"):
    return f"""%swap = OpFunction %{kind} {control} %fn_{kind}__{kind}__bool
        %value = OpFunctionParameter %{kind}
        %wanted = OpFunctionParameter %bool
        %start = OpLabel
        OpBranchConditional %wanted %yes %no
        %yes = OpLabel
        OpReturnValue %value
        %no = OpLabel
        OpReturnValue %null_{kind}
        OpFunctionEnd"""


def load(kind, access=""):
    return f"%p = OpBitcast %global_{kind} %in\n%a = OpLoad %{kind} %p {access}\n"


def call(kind):
    return load(kind) + f"%r = OpFunctionCall %{kind} %swap %a %c\nOpStore %p %r"


class Aggregates(Shapes):
    rule = "aggregates"

    def split(self, *args, **kwargs):
        out = self.rewrite(*args, **kwargs)
        self.assertNotRegex(out, AGGREGATE_VALUE)
        return out

    def test_parameters_are_leaves_and_the_result_goes_through_a_pointer(self):
        self.assert_shape(
            self.split(call("pair"), functions=swap("pair", "DontInline|Const")),
            """$swap = OpFunction %void DontInline _
            $first = OpFunctionParameter %uint
            $second = OpFunctionParameter %uint
            $result = OpFunctionParameter _
            $at = OpInBoundsAccessChain _ $result %uint_1
            OpStore $at $second Aligned 4
            OpFunctionCall %void $swap _ _ _ _""",
        )

    def test_alignment_follows_offsets_and_volatile_stays(self):
        members = "%t = OpTypeStruct %uchar %ulong %ushort %v2uint %global_uint"
        for notes, access, expected in [
            ("", "Volatile|Aligned 16", [16, 8, 16, 8, 16]),
            ("", "Volatile|Aligned 2", [2] * 5),
            ("OpDecorate %t CPacked", "Volatile|Aligned 8", [8, 1, 1, 1, 1]),
            ("OpDecorate %t CPacked", "Volatile", [1] * 5),
        ]:
            out = self.split(load("t", access), members, notes=notes)
            self.assertEqual(
                [int(n) for n in re.findall(r"Volatile\|Aligned (\d+)", out)], expected
            )

    def test_select_insert_and_extract_through_nesting_and_lanes(self):
        out = self.split(
            load("t")
            + """%b = OpCompositeInsert %t %x %a 1 1 2
            %s = OpSelect %t %c %b %undef_t
            %lane = OpCompositeExtract %uint %s 1 1 2
            OpStore %out %lane""",
            "%t = OpTypeStruct %pair %a2_v4uint %empty\n%empty = OpTypeStruct",
            notes='OpName %lane "lane"',
        )
        self.assert_shape(
            out,
            """$changed = OpCompositeInsert %v4uint _ _ 2
            $chosen = OpSelect %v4uint _ $changed _
            %lane = OpCompositeExtract %uint $chosen 2""",
        )

    def test_specialization_constants_are_not_folded(self):
        out = self.split(
            "%p = OpBitcast %global_pair %out\nOpStore %p %both",
            "%n = OpSpecConstant %uint 5\n%both = OpSpecConstantComposite %pair %n %uint_1",
        )
        self.assert_shape(out, "$n = OpSpecConstant %uint 5\nOpStore _ $n Aligned 4")

    def loop(self, kind):
        return f"""{load(kind)}OpBranch %loop
            %loop = OpLabel
            %one = OpPhi %{kind} %a %entry %other %loop
            %other = OpPhi %{kind} %null_{kind} %entry %changed %loop
            %changed = OpCompositeInsert %{kind} %x %one 1
            OpLoopMerge %done %loop None
            OpBranchConditional %c %loop %done
            %done = OpLabel
            %either = OpSelect %{kind} %c %one %other
            OpStore %p %either"""

    def test_phis(self):
        self.assertEqual(self.split(self.loop("pair")).count("OpPhi %uint"), 4)

    def test_a_huge_array_moves_through_memory(self):
        for body, functions in [
            (self.loop("a100000_uint"), ""),
            (call("a100000_uint"), swap("a100000_uint")),
        ]:
            out = self.split(body, functions=functions)
            self.assertIn("%ulong_400000 Aligned 4", out)
            self.assertLess(out.count("\n"), 120)

    def test_a_chain_of_inserts_into_a_large_array_shares_one_variable(self):
        inserts = "".join(
            f"%s{i + 1} = OpCompositeInsert %a99_uint %x %s{i} {i}\n" for i in range(20)
        )
        out = self.split(load("a99_uint").replace("%a =", "%s0 =") + inserts + "OpStore %p %s20")
        self.assertEqual(out.count("OpCopyMemorySized"), 2)

    def test_parameters_past_the_limit_go_by_pointer(self):
        parameters = "".join(f"%p{i} = OpFunctionParameter %a64_uint\n" for i in range(5))
        many = f"%many = OpFunction %void None %fn_void{'__a64_uint' * 5}\n{parameters}%start = OpLabel\nOpReturn\nOpFunctionEnd"
        out = self.split(
            load("a64_uint") + "%r = OpFunctionCall %void %many" + " %a" * 5, functions=many
        )
        self.assertEqual(out.count("OpFunctionParameter %uint"), 192)

    def test_an_export_keeps_its_signature_in_front_of_the_split_body(self):
        for kind in ("pair", "a99_uint"):
            notes = 'OpDecorate %swap LinkageAttributes "swap" Export\nOpDecorate %wanted FuncParamAttr Zext'
            out = self.rewrite(call(kind), functions=swap(kind), notes=notes)
            self.assert_shape(
                out,
                """OpDecorate $front LinkageAttributes "swap" Export
                %swap_parts = OpFunction %void None _
                $front = OpFunction $type None _
                OpFunctionParameter $type""",
            )
            self.assertEqual((out.count("OpReturnValue"), out.count("Zext")), (1, 2))

    def test_an_import_keeps_its_signature_and_is_reported(self):
        declaration = swap("pair").split("%start")[0] + "OpFunctionEnd"
        arguments = {
            "functions": declaration,
            "notes": 'OpDecorate %swap LinkageAttributes "swap" Import',
        }
        self.assert_shape(
            self.rewrite(call("pair"), **arguments),
            "$whole = OpCompositeInsert $pair _ _ 1\n$r = OpFunctionCall $pair _ $whole _\nOpCompositeExtract %uint $r 0",
        )
        self.assert_left("defined in another module", call("pair"), **arguments)

    def test_a_kernel_keeps_its_parameters(self):
        out = self.rewrite(
            "%p = OpBitcast %global_pair %out\nOpStore %p %given",
            params="%given = OpFunctionParameter %pair",
        )
        self.assert_shape(
            out,
            "$pair = OpTypeStruct %uint %uint\n$given = OpFunctionParameter $pair\nOpCompositeExtract %uint $given 1",
        )

    def test_vectors_and_member_access_stay(self):
        self.assert_untouched(
            load("v4uint")
            + "%q = OpBitcast %global_pair %out\n%m = OpAccessChain %global_uint %q %uint_1\nOpStore %m %x"
        )

    def test_a_large_value_of_no_bytes_is_not_copied(self):
        out = self.split(load("a999_empty") + "OpStore %p %a", "%empty = OpTypeStruct")
        self.assertNotIn("OpCopyMemory", out)

    def test_odd_widths_have_no_size_or_alignment_that_we_know(self):
        out = self.split(load("a100_u12") + "OpStore %p %a", head=ODD_WIDTHS)
        self.assert_shape(
            out, "$size = OpConvertPtrToU %ulong _\nOpCopyMemorySized _ _ $size Aligned 1"
        )
        out = self.split(load("t"), "%t = OpTypeStruct %u33 %uint", head=ODD_WIDTHS)
        self.assertRegex(out, r"OpLoad %uint %\w+ Aligned 1")
