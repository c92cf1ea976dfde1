from ..shapes import ODD_WIDTHS, Shapes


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

    def test_odd_widths(self):
        for kind in ("u3", "u48", "u128"):
            body = f"""%a = OpShiftLeftLogical %{kind} %null_{kind} %x
                %b = OpShiftLeftLogical %uint %x %a
                %n = OpBitCount %uint %a"""
            self.assertEqual(self.rewrite(body, head=ODD_WIDTHS).count("OpUConvert"), 3)
