from .shapes import Shapes

DIVERGENT = "%t = OpULessThan %bool %id %ulong_9"
SELECT = "%next = OpSelect %uint %t %uint_2 %kept"


def loop(before, choice=SELECT, inside=""):
    return f"""{before}
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %uint %uint_0 %entry %next_i %latch
        %kept = OpPhi %uint %uint_4 %entry %next %latch
        {inside}
        {choice}
        OpBranch %latch
        %latch = OpLabel
        %next_i = OpIAdd %uint %i %uint_1
        %again = OpULessThan %bool %next_i %y
        OpBranchConditional %again %loop %done
        %done = OpLabel
        OpStore %out %next"""


class InvariantChoice(Shapes):
    rule = "invariant-choice"
    hidden = """OpPhi %uint %uint_4 _ _ _
        $zero = OpLoad %uint _ Volatile
        $never = OpINotEqual %bool $zero %uint_0
        $hidden = OpLogicalNotEqual %bool _ $never
        """

    def test_a_select(self):
        for body in (loop(DIVERGENT), loop("", inside=DIVERGENT)):
            self.assert_shape(self.rewrite(body), self.hidden + "OpSelect %uint $hidden %uint_2 _")

    def test_a_branch(self):
        branch = """OpBranchConditional %t %set %merge
            %set = OpLabel
            OpBranch %merge
            %merge = OpLabel
            %next = OpPhi %uint %uint_2 %set %kept %loop"""
        out = self.rewrite(loop(DIVERGENT, branch))
        self.assert_shape(out, self.hidden + "OpBranchConditional $hidden _ _")

    def test_a_condition_that_work_items_share_stays(self):
        self.assert_untouched(loop("%n = OpLoad %uint %in\n%t = OpULessThan %bool %n %uint_9"))

    def test_a_condition_that_the_loop_changes_stays(self):
        test = "%n = OpUConvert %uint %id\n%t = OpULessThan %bool %i %n"
        self.assert_untouched(loop("", inside=test))

    def test_a_choice_of_a_work_items_own_value_stays(self):
        self.assert_untouched(loop(DIVERGENT, "%next = OpSelect %uint %t %x %kept"))

    def test_a_choice_before_the_loop_stays(self):
        self.assert_untouched(loop(DIVERGENT + "\n%next = OpSelect %uint %t %uint_2 %uint_3", ""))
