from ..shapes import Shapes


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
