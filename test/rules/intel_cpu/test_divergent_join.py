from lab import tools

from ..control import (
    WORK,
    call,
    do_while,
    either,
    helper,
    in_helper,
    lines,
    spellings,
    two_entry_loop,
    when,
)
from ..shapes import BARRIER, Shapes, legalize, module

LEFT, RIGHT = do_while("%y", name="a"), do_while("%y", name="b")
SHORTCUT = """$never = OpIEqual %bool _ %uint_1048576
    OpBranchConditional _ $detour _
    $detour = OpLabel
    OpBranchConditional $never $join $left
    """


class DivergentJoin(Shapes):
    rule = "divergent-join"

    def assert_shortened(self, *args, **kwargs):
        self.assert_shape(self.rewrite(*args, **kwargs), SHORTCUT)

    def test_one_side_gets_an_edge_to_the_join(self):
        merged = "%r = OpPhi %uint %uint_1 %a_end %uint_5 %b_end\nOpStore %own %r"
        self.assert_shape(
            self.rewrite(lines(either("%c", LEFT, RIGHT), merged)),
            SHORTCUT
            + "$left = OpLabel\n$join = OpLabel\nOpPhi %uint %uint_1 _ %uint_5 _ _ $detour",
        )

    def test_an_irreducible_function_is_left_to_irreducible_loop(self):
        body = either("%c", LEFT, RIGHT) + "\n" + two_entry_loop(WORK, WORK)
        self.assert_untouched(body)

    def test_nested_branches(self):
        left, right = (lines(when("%uniform", WORK), WORK) for _ in range(2))
        self.assert_shortened(either("%c", left, right))
        self.assert_untouched(either("%c", left, ""))
        self.assert_untouched(either("%c", left, when("%uniform", WORK)))

    def test_helpers(self):
        self.assert_shortened(**in_helper(either("%c", LEFT, RIGHT)))
        self.assert_shortened(either("%c", call(), call()), functions=helper(LEFT))
        self.assert_untouched(either("%c", call(), call()), functions=helper(WORK))

    def test_whatever_may_diverge_counts(self):
        body = "%t = OpIEqual %bool %n %y\n" + either("%t", LEFT, RIGHT)
        self.assert_shortened("%n = OpAtomicIAdd %uint %out %uint_1 %uint_0 %uint_0\n" + body)
        self.subtests(spellings("LocalInvocationId", "get_local_id", body), self.assert_shortened)
        self.subtests(spellings("WorkgroupSize", "get_local_size", body), self.assert_untouched)

    def test_in_a_loop_the_test_seems_to_change(self):
        self.assert_shape(
            self.rewrite(do_while("%y", either("%c", LEFT, RIGHT))),
            """$zero = OpLoad %uint $variable
            $twice = OpIAdd %uint $zero $zero
            OpStore $variable $twice
            OpIEqual %bool $zero %uint_1048576""",
        )

    def test_sides_that_return(self):
        body = either("%c", LEFT, RIGHT, "fork").replace("OpBranch %fork_end", WORK + "\nOpReturn")
        self.assert_shape(self.rewrite(body), SHORTCUT + "$join = OpLabel\nOpReturn")

    def test_a_side_that_starts_with_a_phi(self):
        body = either("%c", "%r = OpPhi %uint %uint_7 %entry\n" + LEFT, RIGHT)
        self.assert_shape(self.rewrite(body), SHORTCUT + "OpPhi %uint %uint_7 $detour")

    def test_a_repeated_predecessor_becomes_one(self):
        body = either("%c", "%r = OpPhi %uint %y %entry %y %entry\n" + LEFT, RIGHT, "fork")
        body = "OpSwitch %x %fork_left 1 %fork_left 2 %fork_right\n" + body.split("\n", 1)[1]
        legal = legalize(module(body), *self.only())
        self.assertEqual(tools.invalidity(legal), "")
        self.assert_shape(tools.disassemble(legal), "OpSwitch _ $detour 1 $detour 2 _")

    def test_a_short_side_a_uniform_test_or_a_barrier_stays(self):
        self.assert_untouched(either("%c", LEFT, WORK))
        self.assert_untouched(either("%uniform", LEFT, RIGHT))
        self.assert_untouched(either("%c", lines(LEFT, BARRIER), RIGHT))
