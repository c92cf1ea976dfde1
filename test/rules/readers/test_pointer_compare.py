from lab import tools

from ..shapes import POINTER_VECTORS, Shapes, legalize, module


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

    def test_vectors_of_pointers(self):
        """No validator takes these yet, though their extension has them."""
        body = """%e = OpPtrEqual %v2bool %undef_v2global_uint %null_v2global_uint
            %d = OpPtrDiff %v2uint %undef_v2global_uint %null_v2global_uint"""
        legal = legalize(module(body, head=POINTER_VECTORS))
        self.assert_shape(
            tools.disassemble(legal),
            """$fours = OpConstantComposite %v2ulong %ulong_4 %ulong_4
            $a = OpConvertPtrToU %v2ulong _
            OpIEqual %v2bool $a _
            $count = OpSDiv %v2ulong _ $fours
            OpSConvert %v2uint $count""",
        )
        self.assertEqual(tools.invalidity(legal), "")

    def test_an_element_with_no_size_or_another_stride(self):
        body = "%d = OpPtrDiff %uint %null_global_t %null_global_t"
        self.assert_left("size of an element is 0", body, "%t = OpTypeStruct")
        notes = "OpDecorate %global_t ArrayStride 16"
        self.assert_reported("ArrayStride", module(body, "%t = OpTypeStruct %uint", notes=notes))
