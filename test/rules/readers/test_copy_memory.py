from lab import tools

from ..shapes import ODD_WIDTHS, Shapes, legalize, module


class CopyMemory(Shapes):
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
        self.assert_shape(
            out,
            "$a = OpVariable _ Function\n$b = OpVariable _ Function\nOpCopyMemorySized $a $b %uint_8",
        )

    def test_a_specializable_length_is_not_folded(self):
        types = "%n = OpSpecConstant %uint 3\n%t = OpTypeArray %uint %n"
        out = self.rewrite(self.body + "OpCopyMemory %a %b", types)
        self.assert_shape(out, "$size = OpConvertPtrToU %ulong _\nOpCopyMemorySized _ _ $size")

    def test_the_sized_form_stays(self):
        self.assert_untouched("OpCopyMemorySized %out %in %ulong_4")

    def test_an_empty_copy_goes(self):
        for types in ("%t = OpTypeStruct", "%empty = OpTypeStruct\n%t = OpTypeStruct %a9_empty"):
            self.assertNotIn("OpCopyMemory", self.rewrite(self.body + "OpCopyMemory %a %b", types))

    def test_the_driver_gives_the_size_of_an_odd_width(self):
        for member in ("u12", "u33", "a3_u68", "u128", "v2u12"):
            out = self.rewrite(
                self.body + "OpCopyMemory %a %b", f"%t = OpTypeStruct %{member}", head=ODD_WIDTHS
            )
            self.assert_shape(out, "$size = OpConvertPtrToU %ulong _\nOpCopyMemorySized _ _ $size")

    def test_the_driver_gives_the_size_of_an_explicit_layout(self):
        group = "OpDecorate %group Offset 8\n%group = OpDecorationGroup\nOpGroupMemberDecorate %group %t 1"
        for notes, is_natural in [
            ("OpMemberDecorate %t 1 Offset 4\nOpDecorate %a2_uint ArrayStride 4", True),
            ("OpMemberDecorate %t 1 Offset 8", False),
            ("OpDecorate %a2_uint ArrayStride 8", False),
            (group, False),
        ]:
            binary = module(
                self.body + "OpCopyMemory %a %b", "%t = OpTypeStruct %uchar %a2_uint", notes=notes
            )
            self.assertEqual("%ulong_12" in tools.disassemble(legalize(binary)), is_natural, notes)
