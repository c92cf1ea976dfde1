from lab import tools

from ..shapes import Shapes, module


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
        self.assertEqual(tools.invalidity(tools.legalize(binary)), "")

    def test_single_edges_and_blocks_without_a_phi_stay(self):
        self.assert_untouched("OpSwitch %x %join 1 %other 2 %other\n" + self.ending)
