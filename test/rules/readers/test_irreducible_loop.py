from ..control import WORK, do_while, jump_if, lines, two_entry_loop
from ..shapes import BARRIER, Shapes


def ladder(rungs):
    """Blocks that each lead to both neighbours, entered at both ends. Its cycles nest."""
    blocks = (
        f"%rung{i} = OpLabel\nOpBranchConditional %c %rung{max(i - 1, 0)} %rung{i + 1}"
        for i in range(rungs)
    )
    start = f"OpBranchConditional %uniform %rung0 %rung{rungs - 1}"
    return lines(start, *blocks, f"%rung{rungs} = OpLabel")


class IrreducibleLoop(Shapes):
    rule = "irreducible-loop"

    def test_the_entries_get_one_header_which_takes_their_phis(self):
        count = "%n = OpPhi %uint %uint_7 %entry %next %again\nOpStore %own %n"
        body = f"""OpBranchConditional %uniform %first %second
            %first = OpLabel
            {count}
            OpBranch %second
            %second = OpLabel
            %next = OpLoad %uint %own
            OpBranch %again
            %again = OpLabel
            {jump_if("%c", "%first")}"""
        self.assert_shape(
            self.rewrite(body),
            """OpBranchConditional _ $to_first $to_second
            $moved = OpPhi %uint %uint_7 $to_first _ $back _ $to_second _ $on
            $selector = OpPhi %uint %uint_0 $to_first %uint_0 $back %uint_1 $to_second %uint_1 $on
            $hidden = OpBitwiseXor %uint $selector _
            OpSwitch $hidden $first 1 _
            $first = OpLabel
            OpPhi %uint $moved _""",
        )

    def test_loops_inside_it_and_around_it(self):
        body = do_while("%y", two_entry_loop(do_while("%x", WORK), WORK))
        self.assertEqual(self.rewrite(body).count("OpSwitch"), 1)

    def test_nested_cycles_each_get_one(self):
        self.assertEqual(self.rewrite(ladder(6)).count("OpSwitch"), 3)

    def test_the_deepest_nest_and_one_beyond_the_limit(self):
        self.assertEqual(self.rewrite(ladder(126)).count("OpSwitch"), 63)
        self.assert_left("too many branches", ladder(140))
        self.assert_untouched(ladder(140))

    def test_a_barrier_in_it_is_reported(self):
        self.assert_left("has a barrier", two_entry_loop(BARRIER, WORK))
        self.assert_untouched(two_entry_loop(BARRIER, WORK))
        self.assertIn("OpSwitch", self.rewrite(lines(BARRIER, two_entry_loop(WORK, WORK))))

    def test_natural_loops_stay(self):
        self.assert_untouched(do_while("%y", do_while("%x", WORK)))
