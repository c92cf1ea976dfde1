from lab import tools

from .shapes import BARRIER, Shapes, module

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

    def test_a_choice_between_two_loops_stays(self):
        choice = DIVERGENT + "\n%n = OpSelect %uint %t %uint_2 %uint_3\n"
        self.assert_untouched(counted("a", "%y", "entry") + choice + counted("b", "%n", "a_end"))

    def test_a_choice_before_the_loop_stays(self):
        self.assert_untouched(loop(DIVERGENT + "\n%next = OpSelect %uint %t %uint_2 %uint_3", ""))


def counted(name, bound, before, body=""):
    """A loop that follows the block `before` and ends in the block NAME_end."""
    return f"""OpBranch %{name}
        %{name} = OpLabel
        %{name}_i = OpPhi %uint %uint_0 %{before} %{name}_next %{name}_latch
        {body}
        OpBranch %{name}_latch
        %{name}_latch = OpLabel
        %{name}_next = OpIAdd %uint %{name}_i %uint_1
        %{name}_again = OpULessThan %bool %{name}_next {bound}
        OpBranchConditional %{name}_again %{name} %{name}_end
        %{name}_end = OpLabel
        """


def either(test, left, right, merged=""):
    return f"""OpBranchConditional {test} %left %right
        %left = OpLabel
        {left}
        OpBranch %join
        %right = OpLabel
        {right}
        OpBranch %join
        %join = OpLabel
        {merged}"""


SHARED = "%s = OpIEqual %bool %y %uint_0\n"


class UniformLoop(Shapes):
    rule = "uniform-loop"

    def assert_disguised(self, body, **options):
        self.assert_shape(
            self.rewrite(body, **options),
            """$hidden = OpLoad %ulong _ Volatile
            $local = OpCompositeExtract %ulong _ 0
            $wide = OpBitwiseAnd %ulong $local $hidden
            $zero = OpUConvert %uint $wide
            $bound = OpBitwiseXor %uint _ $zero
            $test = OpULessThan %bool _ $bound
            OpBranchConditional $test _ _""",
        )

    def test_inside_a_divergent_loop(self):
        self.assert_disguised(counted("outer", "%x", "entry", counted("inner", "%y", "outer")))

    def test_in_a_callee_of_one(self):
        spin = f"""%spin = OpFunction %void None %fn_void
            %start = OpLabel
            {counted("inner", "%uint_999", "start")}
            OpReturn
            OpFunctionEnd"""
        call = "%call = OpFunctionCall %void %spin"
        self.assert_disguised(counted("outer", "%x", "entry", call), functions=spin)

    def test_behind_a_shared_or_a_divergent_test(self):
        self.assert_disguised(
            f"""{SHARED}OpBranchConditional %s %body %second
            %second = OpLabel
            OpBranchConditional %c %body %done
            %body = OpLabel
            {counted("inner", "%y", "body")}
            OpBranch %done
            %done = OpLabel"""
        )

    def test_before_a_divergent_end_of_its_side(self):
        tail = "OpBranchConditional %c %more %join\n%more = OpLabel\nOpStore %own %y"
        self.assert_disguised(
            SHARED + either("%s", counted("inner", "%y", "left") + tail, "OpStore %own %x")
        )

    def test_a_test_that_has_no_bound(self):
        inner = "OpBranch %spin\n%spin = OpLabel\nOpBranchConditional %n %spin %on\n%on = OpLabel"
        out = self.rewrite(
            SHARED + "%n = OpLogicalNot %bool %s\n" + counted("outer", "%x", "entry", inner)
        )
        self.assert_shape(out, "$test = OpLogicalNotEqual %bool _ _\nOpBranchConditional $test _ _")

    def test_loops_that_are_judged_rightly_stay(self):
        self.assert_untouched(counted("outer", "%y", "entry", counted("inner", "%y", "outer")))
        self.assert_untouched(counted("outer", "%y", "entry", counted("inner", "%x", "outer")))
        self.assert_untouched(either("%c", counted("inner", "%y", "left"), ""))
        self.assert_untouched(counted("a", "%x", "entry") + counted("b", "%y", "a_end"))


class PartedLoop(Shapes):
    rule = "parted-loop"
    parted = counted("inner", "%x", "outer")

    def assert_forked(self, body, **options):
        self.assert_shape(
            self.rewrite(body, **options),
            """$zero = OpBitwiseAnd %ulong _ _
            OpBranchConditional _ $left $right
            $left = OpLabel
            OpLoad %uchar _ Volatile
            OpBranch $rest
            $right = OpLabel
            OpLoad %uint _ Volatile
            OpBranch $rest
            $rest = OpLabel""",
        )

    def test_before_a_barrier_or_a_shared_loop(self):
        for after in (BARRIER, counted("shared", "%y", "inner_end")):
            self.assert_forked(counted("outer", "%y", "entry", self.parted + after))

    def test_in_a_callee(self):
        spin = f"""%spin = OpFunction %void None %fn_void__uint
            %turns = OpFunctionParameter %uint
            %start = OpLabel
            {counted("inner", "%turns", "start")}
            OpReturn
            OpFunctionEnd"""
        call = "%call = OpFunctionCall %void %spin %x\n"
        self.assert_forked(counted("outer", "%y", "entry", call + BARRIER), functions=spin)

    def test_a_test_at_the_top_counts_only_with_a_shared_counter(self):
        def guarded(start, bound):
            return f"""OpBranch %top
                %top = OpLabel
                %j = OpPhi %uint {start} %outer %next %body
                %more = OpULessThan %bool %j {bound}
                OpBranchConditional %more %body %end
                %body = OpLabel
                %next = OpIAdd %uint %j %uint_1
                OpBranch %top
                %end = OpLabel
                {BARRIER}"""

        self.assert_forked(counted("outer", "%y", "entry", guarded("%uint_0", "%x")))
        self.assert_untouched(counted("outer", "%y", "entry", guarded("%x", "%uint_9")))

    def test_it_needs_a_barrier_and_a_loop_that_all_enter(self):
        self.assert_untouched(counted("inner", "%x", "entry"))
        self.assert_untouched(either("%c", counted("inner", "%x", "left"), "", BARRIER))


class DivergentJoin(Shapes):
    rule = "divergent-join"
    loops = counted("a", "%y", "left"), counted("b", "%y", "right")
    never = "$zero = OpLoad %uint _ Volatile\n$never = OpINotEqual %bool $zero %uint_0\n"

    def test_one_side_gets_an_edge_to_the_join(self):
        merged = "%r = OpPhi %uint %uint_1 %a_end %uint_5 %b_end\nOpStore %own %r"
        self.assert_shape(
            self.rewrite(either("%c", *self.loops, merged)),
            f"""OpBranchConditional _ $detour _
            $detour = OpLabel
            {self.never}OpBranchConditional $never $join $left
            $left = OpLabel
            $join = OpLabel
            OpPhi %uint %uint_1 _ %uint_5 _ _ $detour""",
        )

    def test_nested_branches(self):
        def nested(name):
            return f"""OpBranchConditional %s %{name} %{name}_end
                %{name} = OpLabel
                OpStore %own %y
                OpBranch %{name}_end
                %{name}_end = OpLabel"""

        self.assert_shape(self.rewrite(SHARED + either("%c", nested("a"), nested("b"))), self.never)
        self.assert_untouched(SHARED + either("%c", nested("a"), ""))

    def test_sides_that_return(self):
        body = either("%c", *self.loops).replace("OpBranch %join", "OpStore %own %y\nOpReturn")
        self.assert_shape(
            self.rewrite(body),
            self.never + "OpBranchConditional $never $exit _\n$exit = OpLabel\nOpReturn",
        )

    def test_a_side_that_starts_with_a_phi(self):
        body = either("%c", counted("a", "%y", "entry"), self.loops[1])
        body = body.replace("%left %right", "%a %right").replace("OpBranch %a\n", "OpUnreachable\n")
        self.assert_shape(
            self.rewrite(body), "OpBranchConditional _ $detour _\nOpPhi %uint %uint_0 $detour _ _"
        )

    def test_a_repeated_predecessor_becomes_one(self):
        body = f"""OpSwitch %x %left 1 %left 2 %right
            %left = OpLabel
            %r = OpPhi %uint %y %entry %y %entry
            {self.loops[0]}OpBranch %join
            %right = OpLabel
            {self.loops[1]}OpBranch %join
            %join = OpLabel"""
        legal = tools.legalize(module(body), *self.only())
        self.assertEqual(tools.invalidity(legal), "")
        self.assert_shape(tools.disassemble(legal), "OpSwitch _ $detour 1 $detour 2 _")

    def test_a_short_side_or_a_shared_test_stays(self):
        self.assert_untouched(either("%c", self.loops[0], "OpStore %own %y"))
        self.assert_untouched(SHARED + either("%s", *self.loops))
        self.assert_untouched(either("%c", self.loops[0] + BARRIER, self.loops[1]))
