from ..control import either, lines, new_name
from ..shapes import BARRIER, Shapes

ARRAYS = lines(*(f"%{name} = OpVariable %private_a8_uint Function" for name in "ab"))
MARKER = "$zero = OpVariable _ UniformConstant %uint_0\nOpLoad %uint $zero Volatile\nOpBranch _"


def write(array, index="%x"):
    element = new_name()
    return f"{element} = OpAccessChain %private_uint {array} {index}\nOpStore {element} %y"


class PrivateTails(Shapes):
    rule = "private-tails"

    def test_sides_that_end_in_different_arrays(self):
        body = lines(ARRAYS, BARRIER, either("%uniform", write("%a"), write("%b")))
        self.assert_shape(self.rewrite(body), MARKER)

    def test_sides_that_nest(self):
        inner = either("%c", write("%a"), write("%a"))
        body = lines(ARRAYS, BARRIER, either("%uniform", inner, write("%b")))
        self.assert_shape(self.rewrite(body), MARKER)

    def test_one_array_registers_or_no_barrier_stay(self):
        for barrier, left, right in (
            (BARRIER, write("%a"), write("%a")),
            (BARRIER, write("%a", "%uint_1"), write("%b", "%uint_1")),
            ("", write("%a"), write("%b")),
        ):
            self.assert_untouched(lines(ARRAYS, barrier, either("%uniform", left, right)))
