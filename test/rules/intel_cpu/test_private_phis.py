from ..control import either, lines, when
from ..shapes import BARRIER, Shapes

VARIABLES = lines(*(f"%{name} = OpVariable %private_uint Function" for name in "ab"))


def chosen(left, right, barrier=BARRIER):
    return lines(
        VARIABLES,
        "%far = OpPtrAccessChain %private_uint %b %x",
        either("%uniform", barrier, "", name="e"),
        f"%p = OpPhi %private_uint {left} %e_left {right} %e_right",
        "OpStore %p %x",
    )


def stored(*addresses):
    stores = (when("%uniform", f"OpStore %pointer {address}") for address in addresses)
    return lines(
        VARIABLES, "%pointer = OpVariable %private_private_uint Function", BARRIER, *stores
    )


class PrivatePhis(Shapes):
    rule = "private-phis"

    def test_the_phi_numbers_its_edges(self):
        self.assert_shape(
            self.rewrite(chosen("%a", "%b")),
            """$a = OpVariable _ Function
            $b = OpVariable _ Function
            $edge = OpPhi %uint %uint_0 _ %uint_2 _
            $hidden = OpBitwiseXor %uint $edge _
            $is_second = OpIEqual %bool $hidden %uint_2
            $p = OpSelect _ $is_second $b $a
            OpStore $p _""",
        )

    def test_other_pointers_keep_a_phi(self):
        body = lines(
            VARIABLES,
            "%far = OpPtrAccessChain %private_uint %b %x",
            BARRIER,
            "%same = OpPtrAccessChain %private_uint %a %uint_0",
            "OpSwitch %y %one 1 %two 2 %three",
            *(f"%{name} = OpLabel\nOpBranch %join" for name in ("one", "two", "three")),
            "%join = OpLabel\n%p = OpPhi %private_uint %a %one %same %two %far %three",
        )
        self.assert_shape(
            self.rewrite(body),
            """$a = OpVariable _ Function
            $rest = OpPhi _ $null _ $null _ _ _
            $first = OpSelect _ _ $a $rest
            OpSelect _ _ $a $first""",
        )

    def test_generic_pointers_are_cast_again(self):
        casts = (f"%any_{name} = OpPtrCastToGeneric %generic_uint %{name}" for name in "ab")
        body = lines(*casts, chosen("%any_a", "%any_b").replace("Phi %private", "Phi %generic"))
        self.assert_shape(self.rewrite(body), "$b = OpPtrCastToGeneric _ _\nOpSelect _ _ $b _")

    def test_one_address_or_no_barrier_stays(self):
        self.assert_untouched(chosen("%a", "%far"))
        self.assert_untouched(chosen("%a", "%b", barrier=""))

    def test_an_address_that_is_stored_again_gets_an_offset(self):
        out = self.rewrite(stored("%a", "%b", "%a"))
        self.assertEqual(out.count("OpShiftRightLogical"), 1)
        self.assert_untouched(stored("%a", "%a"))
