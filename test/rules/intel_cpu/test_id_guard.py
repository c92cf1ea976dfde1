from ..control import spellings
from ..shapes import BARRIER, Shapes


class IdGuard(Shapes):
    rule = "id-guard"
    narrow = "%i = OpUConvert %uint %id\n"
    masked = narrow + "%v = OpBitwiseAnd %uint %i %uint_255\n%t = OpULessThan %bool %v %y"

    def guarded(self, test, after=""):
        return f"{test}\nOpBranchConditional %t %body %done\n%body = OpLabel\nOpStore %out %x\nOpBranch %done\n%done = OpLabel\n{after}"

    def test_each_way_to_wrap(self):
        for test in [
            self.masked,
            self.narrow + "%v = OpUMod %uint %i %uint_65536\n%t = OpIEqual %bool %v %y",
            "%v = OpUConvert %uchar %id\n%t = OpULessThan %bool %v %uchar_9",
            self.narrow + "%v = OpIAdd %uint %i %uint_0x7fffff00\n%t = OpSLessThan %bool %v %y",
            self.narrow
            + "%v = OpISub %uint %y %i\n%u = OpSLessThan %bool %v %x\n%t = OpLogicalAnd %bool %u %c",
            "%u = OpShiftLeftLogical %ulong %id %ulong_56\n%v = OpShiftRightArithmetic %ulong %u %ulong_56\n"
            + "%t = OpSLessThan %bool %v %ulong_9",
        ]:
            self.assert_shape(
                self.rewrite(self.guarded(test)),
                """OpDecorate $sizes BuiltIn GlobalSize
                $loaded = OpLoad %v3ulong $sizes
                $size = OpCompositeExtract %ulong $loaded 0
                $never = OpIEqual %bool $size %ulong_0
                $hidden = OpLogicalNotEqual %bool _ $never
                OpBranchConditional $hidden _ _""",
            )

    def test_the_local_id_however_it_is_spelled(self):
        body = self.guarded("%v = OpBitwiseAnd %uint %n %uint_255\n%t = OpULessThan %bool %v %y")
        self.subtests(
            spellings("LocalInvocationId", "get_local_id", body),
            lambda **parts: self.assertIn("OpLogicalNotEqual", self.rewrite(**parts)),
        )

    def test_a_lower_bound_that_may_be_negative_if_signed(self):
        wide = "%p = OpBitcast %global_ulong %in\n%n = OpLoad %ulong %p\n"
        above, below = "%t = OpUGreaterThanEqual %bool %id %n", "%t = OpULessThan %bool %id %n"
        negated = below.replace("%t", "%u") + "\n%t = OpLogicalNot %bool %u"
        for test in (above, negated):
            self.assertIn("GlobalSize", self.rewrite(self.guarded(wide + test)))
        self.assert_untouched(self.guarded(wide + below))
        self.assert_untouched(self.guarded("%n = OpUConvert %ulong %y\n" + above))

    def test_a_long_body_does_not_hide_the_way_out(self):
        body = "".join(f"%b{i} = OpBitcast %float %x\n" for i in range(200))
        self.assertIn(
            "GlobalSize",
            self.rewrite(self.guarded(self.masked).replace("OpStore", body + "OpStore")),
        )

    def test_everyday_guards_stay(self):
        offset = self.narrow + "%v = OpIAdd %uint %i %y\n"
        for test in [
            self.narrow + "%t = OpSLessThan %bool %i %y",
            self.narrow + "%v = OpIAdd %uint %i %uint_1\n%t = OpSLessThanEqual %bool %v %y",
            self.narrow + "%v = OpBitwiseAnd %uint %i %uint_63\n%t = OpULessThan %bool %v %y",
            offset + "%t = OpULessThan %bool %v %x",
        ]:
            self.assert_untouched(self.guarded(test))
        self.assert_untouched(
            self.guarded(offset + "%t = OpSLessThan %bool %v %x"),
            notes="OpDecorate %v NoSignedWrap",
        )

    def test_a_test_that_guards_only_part_stays(self):
        self.assert_untouched(self.guarded(self.masked, "OpStore %own %y"))
        self.assert_untouched("OpStore %own %y\n" + self.guarded(self.masked))
        self.assert_untouched(BARRIER + "\n" + self.guarded(self.masked))
