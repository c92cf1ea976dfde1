from ..control import call, do_while, helper, lines, when
from ..shapes import BARRIER, Shapes

TILE = "%tile = OpVariable %local_a64_uint Workgroup"
WRITE = "%mine = OpAccessChain %local_uint %tile %x\nOpStore %mine %y"


def read(index="%uint_0"):
    return f"%first = OpAccessChain %local_uint %tile {index}\n%read = OpLoad %uint %first"


class LocalReread(Shapes):
    rule = "local-reread"

    def assert_pinned(self, *body, functions=""):
        out = self.rewrite(lines(*body), globals=TILE, functions=functions)
        self.assert_shape(out, "$first = OpAccessChain _ _ %uint_0\nOpLoad %uint $first Volatile")

    def assert_stays(self, *body, functions=""):
        self.assert_untouched(lines(*body), globals=TILE, functions=functions)

    def test_a_write_on_some_path_since_the_barrier(self):
        self.assert_pinned(BARRIER, when("%c", WRITE), read())
        self.assert_pinned(BARRIER, do_while("%y", read(), WRITE))
        self.assert_pinned(WRITE, when("%uniform", BARRIER), read())

    def test_either_may_be_in_a_helper(self):
        self.assert_pinned(BARRIER, call(), read(), functions=helper(WRITE))
        self.assert_pinned(BARRIER, WRITE, call(), functions=helper(read()))

    def test_a_barrier_in_between_suffices(self):
        self.assert_stays(do_while("%y", WRITE, BARRIER, read(), BARRIER))
        self.assert_stays(WRITE, call(), read(), functions=helper(BARRIER))
        self.assert_stays(WRITE, BARRIER, call(), functions=helper(read()))

    def test_a_divergent_address_or_a_kernel_with_no_barrier_stays(self):
        self.assert_stays(BARRIER, WRITE, read("%x"))
        self.assert_stays(WRITE, read())
