from ..shapes import Shapes


class FunnelShift(Shapes):
    rule = "funnel-shift"

    def shift(self, amount="OpUMod %uint %y %uint_32", way="Right", width=32):
        return f"%n = {amount}\n%rest = OpISub %uint %uint_{width} %n\n%r = OpShift{way}Logical %uint %x %rest"

    def test_both_ways_and_both_reductions(self):
        for way in ("Left", "Right"):
            for amount in ("OpUMod %uint %y %uint_32", "OpBitwiseAnd %uint %y %uint_31"):
                self.assert_shape(
                    self.rewrite(self.shift(amount, way)),
                    f"""$half = OpShift{way}Logical %uint _ %uint_1
                    $by = OpISub %uint %uint_31 _
                    OpShift{way}Logical %uint $half $by""",
                )

    def test_other_shifts_stay(self):
        self.assert_untouched(self.shift(width=31))
        self.assert_untouched(self.shift("OpIAdd %uint %y %uint_32"))
