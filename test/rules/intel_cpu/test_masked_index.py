from ..control import call, helper, lines, when
from ..shapes import BARRIER, Shapes

SUM = "%sum = OpIAdd %ulong %id %ulong_3"
MASKED = "%index = OpBitwiseAnd %ulong %sum %ulong_31"


class MaskedIndex(Shapes):
    rule = "masked-index"

    def test_each_way_to_keep_the_low_bits(self):
        for opcode, operand in (("OpBitwiseAnd", 31), ("OpUMod", 32), ("OpSRem", 32)):
            index = f"%index = {opcode} %ulong %sum %ulong_{operand}"
            self.assert_shape(
                self.rewrite(when("%uniform", BARRIER, SUM, index)),
                f"""$sum = OpIAdd %ulong _ %ulong_3
                $hidden = OpBitwiseXor %ulong $sum _
                {opcode} %ulong $hidden %ulong_{operand}""",
            )

    def test_the_barrier_in_a_helper(self):
        waits = helper(when("%uniform", BARRIER))
        self.assertIn("OpBitwiseXor", self.rewrite(lines(call(), SUM, MASKED), functions=waits))

    def test_near_misses_stay(self):
        self.assert_untouched(lines(BARRIER, when("%uniform", SUM, MASKED)))
        for index in (
            MASKED.replace("%sum", "%id"),
            MASKED.replace("31", "0xffffffff"),
            "%index = OpUMod %ulong %sum %ulong_29",
        ):
            self.assert_untouched(when("%uniform", BARRIER, SUM, index))
