from ..control import LOOPS, WORK, call, do_while, for_loop, helper, lines, switch, when
from ..shapes import BARRIER, Shapes, findings, legalize, module

DIVERGENT = "%t = OpULessThan %bool %x %uint_9"
SELECT = "%picked = OpSelect %uint %t %uint_2 %y"
USE = "OpStore %own %picked"


class InvariantChoice(Shapes):
    rule = "invariant-choice"
    doubled = "$zero = OpLoad %uint $variable\n$twice = OpIAdd %uint $zero $zero\nOpStore $variable $twice"
    flipped = "$never = OpINotEqual %bool $zero %uint_0\n$pinned = OpLogicalNotEqual %bool _ $never"
    select, branch = "OpSelect %uint $pinned %uint_2 _", "OpBranchConditional $pinned _ _"

    def assert_pinned(self, choice, *body, zero=doubled, **kwargs):
        out = self.rewrite(lines(*body), **kwargs)
        self.assert_shape(out, lines(zero, self.flipped, choice))
        self.assertEqual(out.count("OpLogicalNotEqual"), 1)

    def test_a_select(self):
        for loop in LOOPS:
            self.assert_pinned(self.select, DIVERGENT, loop("%y", SELECT, USE))
            self.assert_pinned(self.select, loop("%y", DIVERGENT, SELECT, USE))

    def test_the_zero_starts_as_a_quarter_of_at_most_three_dimensions(self):
        self.assert_shape(
            self.rewrite(do_while("%y", when("%c", WORK))),
            """OpDecorate $built_in BuiltIn WorkDim
            $dimensions = OpLoad %uint $built_in
            $first = OpShiftRightLogical %uint $dimensions %uint_2
            OpStore $variable $first
            """
            + self.doubled,
        )

    def test_a_branch(self):
        self.assert_pinned(self.branch, do_while("%y", when("%c", WORK)))

    def test_one_operand_of_a_condition(self):
        both = """%early = OpULessThan %bool %loop_i %uint_3
            %both = OpLogicalAnd %bool %early %c"""
        self.assert_pinned(self.branch, do_while("%y", both, when("%both", WORK), name="loop"))
        uniform = both.replace("%c", "%uniform")
        self.assert_untouched(do_while("%y", uniform, when("%both", WORK), name="loop"))

    def test_a_pick_after_the_loop(self):
        self.assert_pinned(self.select, DIVERGENT, do_while("%y", SELECT), USE)

    def test_the_entry_test_of_an_inner_loop(self):
        self.assert_pinned(self.branch, do_while("%y", for_loop("%x", WORK)))
        self.assert_untouched(do_while("%y", for_loop("%x", WORK, start="%outer_i"), name="outer"))
        self.assert_untouched(do_while("%y", do_while("%x", WORK)))

    def test_a_pinned_select_gives_its_if_an_effect(self):
        side = when("%c", SELECT, name="if") + "\n%merged = OpPhi %uint %x %if_if %picked %if_then"
        out = self.rewrite(lines(DIVERGENT, do_while("%y", side)))
        self.assertEqual(out.count("OpLogicalNotEqual"), 2)

    def test_a_switch(self):
        for kind, convert in (("uint", "OpCopyObject"), ("ulong", "OpUConvert")):
            body = f"%n = {convert} %{kind} %x\n" + do_while("%y", switch("%n", WORK, WORK))
            pinned = f"$pinned = OpBitwiseXor %{kind} _ _\nOpSwitch $pinned _ 1 _"
            self.assert_shape(self.rewrite(body), lines(self.doubled, pinned))

    def test_a_helper_that_is_called_in_a_loop(self):
        picks, looped = helper(DIVERGENT, SELECT, USE), do_while("%y", call())
        volatile = "$zero = OpLoad %uint _ Volatile"
        self.assert_pinned(self.select, looped, zero=volatile, functions=picks)
        between = picks + helper(call(), name="outer")
        self.assert_pinned(
            self.select, do_while("%y", call("outer")), zero=volatile, functions=between
        )
        self.assert_untouched(call(), functions=picks)
        self.assert_untouched(looped, functions=picks.replace("None", "DontInline"))
        changing = "%n = OpIAdd %uint %x %loop_i", call().replace("%x", "%n")
        self.assert_untouched(do_while("%y", *changing, name="loop"), functions=picks)

    def test_a_helper_with_a_parameter_that_changes_needs_no_volatile_load(self):
        looped = do_while("%y", call().replace(" %y", " %loop_i"), name="loop")
        zero = "$zero = OpBitwiseAnd %uint _ _"
        self.assert_pinned(self.select, looped, zero=zero, functions=helper(DIVERGENT, SELECT, USE))

    def test_a_condition_that_only_the_outer_loop_changes(self):
        test = "%t = OpULessThan %bool %outer_i %x"
        self.assert_pinned(
            self.select, do_while("%y", do_while("%y", test, SELECT, USE), name="outer")
        )

    def test_a_condition_that_only_an_earlier_loop_changes(self):
        earlier = do_while("%y", "%t = OpULessThan %bool %loop_i %x", name="loop")
        self.assert_pinned(self.select, earlier, do_while("%y", SELECT, USE))

    def test_a_result_that_diverges_on_both_sides_stays(self):
        own = "%p = OpPtrAccessChain %global_uint %own %loop_i\n%z = OpLoad %uint %p"
        phi = when("%t", name="if") + "\n%picked = OpPhi %uint %uint_2 %if_if %y %if_then"
        for choice in (SELECT, phi):
            for other in ("%x", "%z", "%y", "%picked"):
                mix = f"%sum = OpIAdd %uint %picked {other}\nOpStore %own %sum"
                body = lines(DIVERGENT, do_while("%y", own, choice, mix, name="loop"))
                if other in ("%x", "%z"):
                    self.assert_untouched(body)
                    self.assertIn(
                        "OpLogicalNotEqual", self.rewrite(body.replace(mix, lines(mix, USE)))
                    )
                else:
                    self.assertIn("OpLogicalNotEqual", self.rewrite(body))
        both = SELECT.replace("%uint_2 %y", "%x %z")
        self.assert_untouched(lines(DIVERGENT, do_while("%y", own, both, USE, name="loop")))

    def test_it_still_stays_after_other_rules_have_hidden_the_result(self):
        sign = "%sign = OpSelect %float %t %float_m1 %float_1\n%p = OpFMul %float %sign %f"
        use = "%bits = OpBitcast %uint %p\nOpStore %own %bits"
        once = legalize(module(lines(BARRIER, DIVERGENT, do_while("%y", sign, use))))
        self.assertEqual(findings(once), [])

    def test_a_uniform_inner_loop_stays_under_a_divergent_branch(self):
        self.assert_untouched(when("%c", do_while("%y", for_loop("%y", WORK))))

    def test_a_uniform_condition_stays(self):
        self.assert_untouched(do_while("%y", when("%uniform", WORK)))

    def test_a_condition_that_the_loop_changes_stays(self):
        for loop in LOOPS:
            test = "%t = OpULessThan %bool %loop_i %x"
            self.assert_untouched(loop("%y", test, SELECT, USE, name="loop"))

    def test_a_choice_outside_loops_stays(self):
        self.assert_untouched(lines(do_while("%y"), DIVERGENT, SELECT, do_while("%picked")))
