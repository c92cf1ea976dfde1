from features.pointers import float_atomics_head

from ..shapes import Shapes, helper


def atomic(opcode, kind):
    return f"""%p = OpBitcast %global_{kind} %out
        %r = OpAtomic{opcode} %{kind} %p %uint_1 %uint_8 %{kind}_3"""


def loop(word, update):
    return f"""$first = OpAtomicLoad %{word} $p %uint_1 %uint_0
        $old = OpPhi %{word} $first _ $seen _
        {update}
        $seen = OpAtomicCompareExchange %{word} $p %uint_1 %uint_8 %uint_0 _ $old
        OpIEqual %bool $seen $old"""


class NarrowAtomics(Shapes):
    rule, loses = "narrow-atomics", True

    def test_the_address_says_which_part_of_the_word(self):
        for kind, offsets, opcode in (("half", 2, "FAddEXT"), ("uchar", 3, "IAdd")):
            out = self.rewrite(atomic(opcode, kind), head=float_atomics_head(16))
            self.assertNotIn("EXT", out)
            place = f"""$offset = OpBitwiseAnd %ulong _ %ulong_{offsets}
                $back = OpSNegate %ulong $offset
                OpPtrAccessChain %_ptr_CrossWorkgroup_uchar _ $back
                $shift = OpShiftLeftLogical %uint _ %uint_3
                """
            self.assert_shape(out, place + loop("uint", "OpShiftRightLogical %uint $old $shift"))

    def test_wider_atomics_keep_their_extension(self):
        out = self.rewrite(atomic("FAddEXT", "half"), head=float_atomics_head(16, 32))
        self.assertIn('"SPV_EXT_shader_atomic_float_add"', out)

    def test_words_stay(self):
        self.assert_untouched(atomic("IAdd", "uint"))


class HalfAtomics(Shapes):
    rule, loses = "half-atomics", True
    kind, word, width, other = "half", "ushort", 16, 32

    def test_sum(self):
        out = self.rewrite(atomic("FAddEXT", self.kind), head=float_atomics_head(self.width))
        self.assert_shape(out, loop(self.word, f"OpFAdd %{self.kind} _ _"))
        self.assertNotIn("EXT", out)

    def test_a_number_beats_a_nan(self):
        out = self.rewrite(atomic("FMaxEXT", self.kind), head=float_atomics_head(self.width))
        update = f"""$more = OpFOrdGreaterThan %bool $new $was
            $nan = OpFUnordNotEqual %bool $was $was
            $wins = OpLogicalOr %bool $more $nan
            OpSelect %{self.kind} $wins $new $was"""
        self.assert_shape(out, loop(self.word, update))

    def test_other_widths_stay(self):
        kind = {16: "half", 32: "float"}[self.other]
        self.assert_untouched(atomic("FAddEXT", kind), head=float_atomics_head(self.other))


class FloatAtomics(HalfAtomics):
    rule = "float-atomics"
    kind, word, width, other = "float", "uint", 32, 16


class DoubleAtomics(HalfAtomics):
    rule = "double-atomics"
    kind, word, width, other = "double", "ulong", 64, 32


class GenericAtomics(Shapes):
    rule = "generic-atomics"

    def test_a_known_origin_needs_one_cast(self):
        body = """%g = OpPtrCastToGeneric %generic_uint %tile
            OpAtomicStore %g %uint_2 %uint_0 %x"""
        out = self.rewrite(body, globals="%tile = OpVariable %local_uint Workgroup")
        self.assert_shape(
            out,
            "$p = OpGenericCastToPtr %_ptr_Workgroup_uint _\nOpAtomicStore $p %uint_2 %uint_0 _",
        )
        self.assertNotIn("Explicit", out)

    def test_an_unknown_origin_is_asked_for(self):
        add = "%old = OpAtomicIAdd %uint %bump_x %uint_1 %uint_0 %uint_5"
        self.assert_shape(
            self.rewrite("", functions=helper("bump", body=add, takes="generic_uint")),
            """OpGenericCastToPtrExplicit %_ptr_CrossWorkgroup_uchar _ CrossWorkgroup
            $global = OpGenericCastToPtr %_ptr_CrossWorkgroup_uint _
            OpAtomicIAdd %uint $global %uint_1 %uint_0 %uint_5
            OpGenericCastToPtrExplicit %_ptr_Workgroup_uchar _ Workgroup
            $local = OpGenericCastToPtr %_ptr_Workgroup_uint _
            OpAtomicIAdd %uint $local %uint_1 %uint_0 %uint_5
            $private = OpGenericCastToPtr %_ptr_Function_uint _
            $old = OpLoad %uint $private
            $sum = OpIAdd %uint $old %uint_5
            OpStore $private $sum""",
        )

    def test_other_pointers_stay(self):
        self.assert_untouched(atomic("IAdd", "uint"))
