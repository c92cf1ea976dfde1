from lab import tools

from ..shapes import ODD_WIDTHS, Shapes, legalize, module


class PhiEdges(Shapes):
    rule = "phi-edges"
    ending = (
        "%other = OpLabel\nOpBranch %join\n%join = OpLabel\n%r = OpPhi %uint %x %entry %y %other"
    )

    def test_switch_with_wide_literals(self):
        switch = "OpSelectionMerge %join None\nOpSwitch %id %join 8589934592 %join 5 %other\n"
        self.assert_shape(
            self.rewrite(switch + self.ending),
            """OpSwitch _ $between 8589934592 $between 5 _
            $between = OpLabel
            OpBranch $join
            $join = OpLabel
            OpPhi %uint _ $between _ _""",
        )

    def test_branch(self):
        out = self.rewrite(
            "OpBranchConditional %c %join %join\n%join = OpLabel\n%r = OpPhi %uint %x %entry"
        )
        self.assert_shape(out, "OpBranchConditional _ $between $between\nOpPhi %uint _ $between")

    def test_a_repeated_predecessor_becomes_one(self):
        binary = module(
            "OpBranchConditional %c %j %j\n%j = OpLabel\n%r = OpPhi %uint %x %entry %x %entry"
        )
        self.assertEqual(tools.invalidity(legalize(binary)), "")

    def test_single_edges_and_blocks_without_a_phi_stay(self):
        self.assert_untouched("OpSwitch %x %join 1 %other 2 %other\n" + self.ending)

    def test_a_case_that_shares_the_default_needs_no_phi(self):
        switch = "OpSwitch %x %join 1 %join 2 %other\n" + self.ending.rpartition("\n")[0]
        self.assert_shape(
            self.rewrite(switch),
            "OpSwitch _ $between 1 $between 2 _\n$between = OpLabel\nOpBranch _",
        )

    def test_switch_on_over_64_bits(self):
        """The assembler takes no such literal, so the case is given as words."""
        switch = "OpSwitch %undef_u96 %join !5 !0 !0 %join !6 !0 !0 %other\n"
        binary = module(switch + self.ending, head=ODD_WIDTHS)
        self.assertEqual(tools.invalidity(legalize(binary, *self.only())), "")
        self.assertNotEqual(legalize(binary, *self.only()), binary)
