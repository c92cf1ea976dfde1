from features.pointers import POISON

from ..shapes import Shapes

FREEZE = "\n%r = OpFreezeKHR %uint %value\nOpStore %out %r"


class Poison(Shapes):
    rule = "poison"

    def frozen(self, body, **parts):
        out = self.rewrite(body + FREEZE, head=POISON, **parts)
        self.assertNotIn("KHR", out)
        return out

    def test_poison_itself_freezes_to_zero(self):
        self.assert_shape(
            self.frozen("%value = OpPoisonKHR %uint"),
            "$zero = OpConstantNull %uint\nOpUndef %uint\nOpStore _ $zero",
        )

    def test_a_defined_value_is_used_as_it_is_but_may_wrap(self):
        body = "%low = OpUConvert %uint %id\n%value = OpIAdd %uint %low %x"
        out = self.frozen(body, notes="OpDecorate %value NoSignedWrap")
        self.assert_shape(out, "$sum = OpIAdd %uint _ _\nOpStore _ $sum")
        self.assertNotIn("NoSignedWrap", out)

    def test_what_may_be_undefined_goes_through_memory(self):
        sources = {
            "an operand": "%value = OpIAdd %uint %x %undef_uint",
            "a shift": "%value = OpShiftLeftLogical %uint %x %y",
            "a shift by the width": "%value = OpShiftLeftLogical %uint %x %uint_32",
            "a conversion": "%value = OpConvertFToU %uint %f",
            "a variable": "%v = OpVariable %private_uint Function\n%value = OpLoad %uint %v",
            "a later round of a loop": """OpBranch %loop
                %loop = OpLabel
                %value = OpPhi %uint %x %entry %next %loop
                %next = OpShiftLeftLogical %uint %value %y
                OpBranchConditional %c %loop %done
                %done = OpLabel""",
        }
        for name, body in sources.items():
            with self.subTest(name):
                self.assert_shape(
                    self.frozen(body),
                    "OpStore $v _ Volatile\nOpStore $v _\n$r = OpLoad %uint $v Volatile\nOpStore _ $r",
                )

    def test_a_buffer_is_defined_if_the_kernel_never_writes_it(self):
        load = "%value = OpLoad %uint %own"
        self.assertIn("OpVariable %_ptr_Function", self.frozen(load))
        out = self.frozen(load, notes="OpDecorate %in FuncParamAttr NoWrite")
        self.assertNotIn("OpVariable %_ptr_Function", out)

    def test_undef_stays(self):
        self.assert_untouched("OpStore %out %undef_uint")
