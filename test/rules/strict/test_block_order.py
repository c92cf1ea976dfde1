from ..shapes import Shapes


class BlockOrder(Shapes):
    rule = "block-order"

    def test_dominators_move_up_and_nothing_else_moves(self):
        body = """OpBranch %first
            %third = OpLabel
            %r = OpIMul %uint %b %b
            OpBranch %last
            %second = OpLabel
            %b = OpISub %uint %a %x
            OpBranch %third
            %dead = OpLabel
            %d = OpNot %uint %x
            OpBranch %last
            %first = OpLabel
            %a = OpIAdd %uint %x %y
            OpBranch %second
            %last = OpLabel"""
        self.assert_shape(
            self.repair("has not been defined", body),
            "$a = OpIAdd %uint _ _\n$b = OpISub %uint $a _\nOpIMul %uint $b $b\nOpNot %uint _",
        )

    def test_every_block_may_have_a_predecessor(self):
        body = """OpBranchConditional %c %first %last
            %second = OpLabel
            OpBranch %last
            %first = OpLabel
            OpBranch %second
            %last = OpLabel"""
        self.repair("before its dominator", body)

    def test_a_block_that_only_a_later_one_leads_to_may_be_in_order(self):
        self.assert_untouched(
            """OpBranchConditional %c %a %b
            %join = OpLabel
            OpReturn
            %a = OpLabel
            OpBranch %join
            %b = OpLabel
            OpBranch %join
            %dead = OpLabel"""
        )
