from ..shapes import Shapes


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
        self.assert_shape(out, "OpCopyMemorySized _ _ %uint_8")

    def test_a_specializable_length_is_not_folded(self):
        types = "%n = OpSpecConstant %uint 3\n%t = OpTypeArray %uint %n"
        out = self.rewrite(self.body + "OpCopyMemory %a %b", types)
        self.assert_shape(out, "$size = OpConvertPtrToU %ulong _\nOpCopyMemorySized _ _ $size")

    def test_the_sized_form_stays(self):
        self.assert_untouched("OpCopyMemorySized %out %in %ulong_4")
