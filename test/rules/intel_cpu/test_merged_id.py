from ..control import WORK, built_in, call, do_while, either, helper, lines, when
from ..shapes import Shapes

LOCAL_ID = built_in("LocalInvocationId", "v3ulong")


def read(name, lane=0):
    return f"""%{name}_all = OpLoad %v3ulong %built_in
        %{name}_wide = OpCompositeExtract %ulong %{name}_all {lane}
        %{name} = OpUConvert %uint %{name}_wide"""


def times(factor, value="%l"):
    return f"%product = OpIMul %uint {value} {factor}\nOpStore %own %product"


class MergedId(Shapes):
    rule = "merged-id"

    def assert_hidden(self, body, **parts):
        self.assert_shape(
            self.rewrite(body, **LOCAL_ID, **parts),
            """$hidden = OpBitwiseXor %uint _ _
            OpIMul %uint $hidden %uint_5""",
        )

    def test_a_read_on_each_side_of_a_branch(self):
        merged = "%l = OpPhi %uint %one %sides_left %other %sides_right"
        sides = either("%c", read("one"), read("other"), name="sides")
        self.assert_hidden(lines(sides, merged, times("%uint_5")))

    def test_a_read_in_a_loop_with_a_constant_term(self):
        plus_one = "%sum = OpIAdd %uint %l %uint_1"
        self.assert_hidden(do_while("%x", read("l"), plus_one, times("%uint_5", "%sum")))

    def test_a_read_in_a_helper_that_a_loop_calls(self):
        self.assert_hidden(do_while("%x", call()), functions=helper(read("l"), times("%uint_5")))

    def test_near_misses_stay(self):
        plus_unknown = "%sum = OpIAdd %uint %l %y"
        for body in (
            lines(read("l"), when("%c", times("%uint_5"))),
            when("%c", read("l"), times("%uint_4")),
            when("%c", read("l"), times("%y")),
            when("%c", read("l", lane=1), times("%uint_5")),
            when("%c", read("l"), plus_unknown, times("%uint_5", "%sum")),
        ):
            self.assert_untouched(body, **LOCAL_ID)
        helps = helper(read("l"), times("%uint_5"))
        self.assert_untouched(lines(call(), when("%c", WORK)), functions=helps, **LOCAL_ID)
