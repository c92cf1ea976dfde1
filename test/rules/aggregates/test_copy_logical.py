from lab import tools

from ..shapes import Shapes, legalize, module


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

    def test_types_that_differ_in_offsets_are_not_copied_as_one_block(self):
        binary = module(
            self.body, self.types("%a100_uint"), notes="OpMemberDecorate %to 1 Offset 16"
        )
        self.assert_shape(
            tools.disassemble(legalize(binary, *self.only())),
            "OpCopyMemorySized _ _ %ulong_1 Aligned 1\nOpCopyMemorySized _ _ %ulong_400 Aligned 1",
        )
