import re

from lab import tools

from ..control import (
    LOOPS,
    WORK,
    built_in,
    call,
    do_while,
    either,
    everyday_kernels,
    exported,
    for_loop,
    helper,
    imported,
    in_helper,
    jump_if,
    leave_if,
    lines,
    spellings,
    switch,
    two_entry_loop,
    when,
)
from ..shapes import BARRIER, Shapes, findings, legalize, module

TAIL = when("%uniform", BARRIER, when("%c", WORK))
FOREVER = "OpBranch %forever\n%forever = OpLabel"

# Each reason that the rule can give, and bodies that have it.
FLAWS = {
    "a branch that may diverge decides": [
        when("%c", BARRIER),
        when("%c", when("%uniform", BARRIER)),
        lines(leave_if("%c"), BARRIER),
        *(loop("%x", BARRIER) for loop in LOOPS),
    ],
    "a switch decides": [switch("%y", BARRIER, WORK, WORK)],
    "another branch follows a conditional barrier": [
        TAIL,
        when("%uniform", BARRIER, when("%uniform", WORK)),
        when("%uniform", do_while("%y", BARRIER), when("%c", WORK)),
        either("%uniform", BARRIER, when("%c", WORK)),
    ],
    "several branches lead to the code around": [
        lines(jump_if("%uniform", "%inner_then"), when("%uniform", BARRIER, name="inner")),
        when("%uniform", BARRIER, leave_if("%c"), WORK),
    ],
    "a loop with a barrier has several exits": [
        do_while("%y", BARRIER, jump_if("%uniform", "%loop_end"), name="loop"),
        do_while("%y", BARRIER, leave_if("%uniform")),
        lines(
            "OpBranch %outer\n%outer = OpLabel",
            do_while("%y", BARRIER, jump_if("%uniform", "%done")),
            "OpBranch %outer\n%done = OpLabel",
        ),
    ],
    "end in several ways": [
        lines(
            "OpBranch %top\n%top = OpLabel",
            BARRIER,
            jump_if("%uniform", "%done"),
            leave_if("%uniform", by="OpBranch %top"),
            "OpBranch %top\n%done = OpLabel",
        )
    ],
    "a loop with several entries": [two_entry_loop(BARRIER, WORK)],
    "it is unclear which branches": [
        leave_if("%uniform", FOREVER, BARRIER, by="OpBranch %forever")
    ],
}


class Steering(Shapes):
    rule = "barrier-tail"

    def assert_steered(self, *args, **kwargs):
        out = self.rewrite(*args, **kwargs)
        self.assert_shape(
            out,
            f"""OpBranch $header
            $header = OpLabel
            {BARRIER}
            OpLoad %uint _ Volatile
            OpBranchConditional _ _ _
            OpLoad %uint _ Volatile
            OpBranchConditional _ _ _
            OpBranch $header
            {BARRIER}""",
        )
        return out


class BarrierTail(Steering):
    def test_everyday_kernels_keep_the_fast_method(self):
        self.subtests(everyday_kernels(), self.assert_untouched)

    def test_each_flaw(self):
        for flaw, bodies in FLAWS.items():
            for number, body in enumerate(bodies):
                with self.subTest(flaw, number=number):
                    self.assert_steered(body)
                    self.assert_left(flaw, **exported(body))

    def test_a_flaw_in_a_helper_or_across_calls(self):
        waits, branches = helper(BARRIER), helper(when("%c", WORK))
        self.assert_steered(**in_helper(TAIL))
        self.assert_steered(call("outer"), functions=helper(TAIL) + helper(call(), name="outer"))
        self.assert_steered(when("%uniform", call(), when("%c", WORK)), functions=waits)
        self.assert_steered(when("%uniform", BARRIER, call()), functions=branches)
        self.assert_untouched(when("%uniform", call(), BARRIER), functions=branches)

    def test_a_kernel_that_never_returns_is_steered_once(self):
        self.assert_steered(lines(FOREVER, BARRIER, "OpBranch %forever\n%after = OpLabel"))

    def test_a_kernel_that_is_too_deep_to_judge_is_steered_once(self):
        body = BARRIER
        for _ in range(80):
            body = do_while("%y", body)
        self.assert_steered(body)

    def test_code_with_no_barrier_or_no_caller_stays(self):
        self.assert_untouched(TAIL.replace(BARRIER, "OpMemoryBarrier %uint_2 %uint_272"))
        self.assert_untouched(two_entry_loop(WORK, WORK))
        self.assert_untouched(BARRIER, functions=helper(TAIL))

    def test_whatever_may_wait_is_a_barrier(self):
        ask = TAIL.replace(BARRIER, "%call = OpFunctionCall %void %import %uint_1")
        self.assert_steered(ask, **imported("_Z7barrierj", "void", "uint"))
        self.assert_steered(ask, **imported("unknown", "void", "uint"))
        self.assert_untouched(ask, **imported("unknown", "void", "uint", control="Const"))
        self.assert_steered(TAIL.replace(BARRIER, "%sum = OpGroupIAdd %uint %uint_2 Reduce %x"))

    def test_an_exported_function_is_only_reported(self):
        self.assert_left("a kernel of another module may call it", **exported(TAIL))
        self.assert_untouched(**exported(TAIL))
        self.assertEqual(findings(module(**exported(for_loop("%y", BARRIER))), *self.only()), [])

    def test_only_pocl_7_can_be_steered(self):
        binary = module(when("%c", BARRIER))
        for version, is_steered in {"5.0": False, "6.0": False, "7.1": True, "10.0": True}.items():
            target = f"--target=pocl:{version}"
            (found,) = (each for each in findings(binary, target) if each["rule"] == self.rule)
            barriers = tools.disassemble(legalize(binary, target)).count(BARRIER)
            self.assertEqual(barriers, 3 if is_steered else 1, version)
            self.assertEqual("before 7.0" in (found["left_because"] or ""), not is_steered, version)

    def test_a_skipped_barrier_in_a_divergent_loop_is_reported(self):
        reason, sometimes = "an iteration may skip a barrier", when("%uniform", BARRIER)
        self.assert_left(reason, do_while("%x", sometimes))
        self.assert_left(reason, do_while("%x", call()), functions=helper(sometimes))
        self.assert_left(reason, **in_helper(do_while("%x", sometimes)))
        self.assert_left(reason, when("%c", call()), functions=helper(do_while("%y", sometimes)))
        for body in (do_while("%y", sometimes), do_while("%x", BARRIER)):
            self.assertNotIn(reason, str(findings(module(body), *self.only())))

    def test_values_cross_an_irreducible_loop_in_volatile_variables(self):
        body = "%sum = OpIAdd %uint %x %y\n" + two_entry_loop(BARRIER, "OpStore %own %sum")
        for parts in ({"body": body}, in_helper(body)):
            self.assert_shape(
                self.assert_steered(**parts),
                """$sum = OpIAdd %uint _ _
                OpStore $variable $sum Volatile
                $again = OpLoad %uint $variable Volatile
                OpStore _ $again""",
            )
        for body in (TAIL, lines(BARRIER, two_entry_loop(WORK, WORK), BARRIER)):
            self.assertNotRegex(self.assert_steered(body), "OpStore .* Volatile")

    def test_a_collective_in_an_irreducible_loop_gets_a_barrier_of_its_scope(self):
        scan = "%scan = OpGroupIAdd %uint %uint_3 ExclusiveScan %x"
        self.assert_shape(
            self.assert_steered(two_entry_loop(scan, WORK)),
            "OpGroupIAdd %uint %uint_3 ExclusiveScan _\nOpControlBarrier %uint_3 %uint_3 %uint_272",
        )

    def test_a_pointer_crosses_as_a_number(self):
        self.assert_shape(
            self.assert_steered(two_entry_loop(BARRIER, WORK)),
            """$number = OpConvertPtrToU %ulong _
            OpStore $variable $number Volatile
            $again = OpLoad %ulong $variable Volatile
            $pointer = OpConvertUToPtr _ $again
            OpStore $pointer _""",
        )

    def test_an_irreducible_kernel_is_steered_at_its_end(self):
        self.assertRegex(self.assert_steered(two_entry_loop(BARRIER, WORK)), BARRIER + "\nOpReturn")
        self.assertNotRegex(self.assert_steered(TAIL), BARRIER + "\nOpReturn")

    def test_private_memory_is_read_on_both_sides_of_a_certain_barrier(self):
        table, certain = "%t = OpVariable %private_a8_uint Function", BARRIER.replace("272", "16")
        touch = "${0} = OpBitcast _ $t\nOpLoad %uchar ${0} Volatile".format
        body = lines(table, TAIL, certain)
        for parts in ({"body": body}, in_helper(body)):
            self.assert_shape(
                self.assert_steered(**parts),
                lines("$t = OpVariable _ Function", touch("early"), certain, touch("late")),
            )
        self.assertNotIn("%uchar", self.assert_steered(table.replace("a8_", "") + "\n" + TAIL))

    def test_phis_that_swap_in_an_irreducible_loop_read_old_values(self):
        swap = f"""%a = OpPhi %uint %uint_5 %entry %b %back
            %b = OpPhi %uint %uint_6 %entry %a %back
            {BARRIER}
            OpStore %out %a"""
        body = f"""OpBranch %top
            %top = OpLabel
            {swap}
            {two_entry_loop(BARRIER, WORK)}
            OpBranch %back
            %back = OpLabel
            {jump_if("%uniform", "%top")}"""
        out = self.assert_steered(body)
        self.assertNotIn("OpPhi", out)
        self.assert_shape(
            out,
            """OpStore $next_a %uint_5 Volatile
            OpStore $next_b %uint_6 Volatile
            $a = OpLoad %uint $next_a Volatile
            OpStore $kept_a $a Volatile
            $old = OpLoad %uint $kept_a Volatile
            OpStore $next_b $old Volatile""",
        )


def decided(code=""):
    """Safe if and only if the uint %n is uniform."""
    return lines(code, "%test = OpIEqual %bool %n %uint_3", when("%test", BARRIER))


class Uniformity(Steering):
    variable, read = "%v = OpVariable %private_uint Function", "%n = OpLoad %uint %v"

    def assert_follows(self, value, make):
        """`make` gives a module in which %n depends on its argument: a bool, or a uint."""
        uniform, divergent = {"bool": ("%uniform", "%c"), "uint": ("%y", "%x")}[value]
        self.subtests({"uniform": make(uniform)}, self.assert_untouched)
        self.subtests({"divergent": make(divergent)}, self.assert_steered)

    def test_built_ins_however_they_are_spelled(self):
        self.subtests(spellings("WorkgroupId", "get_group_id", decided()), self.assert_untouched)
        self.subtests(
            spellings("LocalInvocationId", "get_local_id", decided()), self.assert_steered
        )

    def test_the_last_sub_group_may_be_smaller(self):
        body = decided("%n = OpLoad %uint %built_in")
        self.assert_steered(body, **built_in("SubgroupSize"))
        self.assert_steered(body, **built_in("SubgroupId"))
        self.assert_untouched(body, **built_in("SubgroupMaxSize"))

    def test_atomics_and_unknown_imports(self):
        self.assert_steered(decided("%n = OpAtomicIAdd %uint %out %uint_1 %uint_0 %uint_1"))
        self.assert_steered(decided("%n = OpAtomicLoad %uint %out %uint_1 %uint_0"))
        ask = decided("%n = OpFunctionCall %uint %import")
        self.assert_steered(ask, **imported("unknown", "uint", control="Pure"))

    def test_operands(self):
        for code in (
            "%n = OpExtInst %uint %cl u_min %uint_7 {}",
            "%n = OpSelect %uint %uniform {} %undef_uint",
            "%p = OpPtrAccessChain %global_uint %in {}\n%n = OpLoad %uint %p",
            "%v = OpCompositeConstruct %pair {} %y\n%n = OpCompositeExtract %uint %v 0",
        ):
            self.assert_follows("uint", lambda value, code=code: decided(code.format(value)))

    def test_a_phi_or_a_select_of_constants(self):
        phi = "%n = OpPhi %uint %uint_1 %pick_if %uint_3 %pick_then"
        self.assert_follows("bool", lambda test: decided(lines(when(test, name="pick"), phi)))
        self.assert_follows("bool", lambda test: decided(f"%n = OpSelect %uint {test} %y %uint_3"))

    def test_a_counter_after_its_loop(self):
        for loop in LOOPS:
            body = decided(lines(loop("BOUND", name="loop"), "%n = OpCopyObject %uint %loop_i"))
            self.assert_follows("uint", lambda bound, body=body: body.replace("BOUND", bound))

    def test_a_store_under_a_branch(self):
        def stored(test):
            store = when(test, when("%uniform", "OpStore %v %uint_3"))
            return decided(lines(self.variable, "OpStore %v %y", store, self.read))

        self.assert_follows("bool", stored)

    def test_the_only_store_in_some_iterations(self):
        def stored(last):
            store = f"%t = OpULessThanEqual %bool %loop_i {last}", when("%t", "OpStore %v %loop_i")
            return decided(lines(self.variable, do_while("%y", *store, name="loop"), self.read))

        self.assert_follows("uint", stored)

    def test_a_store_through_an_address_that_was_a_number(self):
        for to, back in (("OpConvertPtrToU", "OpConvertUToPtr"), ("OpBitcast", "OpBitcast")):
            code = f"%address = {to} %ulong %v\n%p = {back} %private_uint %address\nOpStore %p %x"
            self.assert_steered(decided(lines(self.variable, "OpStore %v %y", code, self.read)))

    def test_a_store_at_an_index(self):
        code = """%v = OpVariable %private_a8_uint Function %null_a8_uint
            %p = OpAccessChain %private_uint %v {}
            OpStore %p %uint_3
            %q = OpAccessChain %private_uint %v %uint_0
            %n = OpLoad %uint %q"""
        self.assert_follows("uint", lambda index: decided(code.format(index)))

    def test_a_write_by_a_helper_or_an_import(self):
        body = decided(
            lines(self.variable, "%call = OpFunctionCall %void %import %v %x", self.read)
        )
        declared = imported("unknown", "void", "private_uint", "uint")
        self.assert_steered(body, **declared)
        pointer, value = re.findall(r"(%\w+) = OpFunctionParameter", declared["functions"])
        code = f"%start = OpLabel\nOpStore {pointer} {value}\nOpReturn\nOpFunctionEnd"
        self.assert_steered(body, functions=declared["functions"].replace("OpFunctionEnd", code))

    def test_a_return_under_a_branch(self):
        def returned(test):
            code = leave_if(test, by="OpReturnValue %uint_3"), "OpReturnValue %y"
            return {
                "body": decided(call(returns="uint", result="n")),
                "functions": helper(*code, returns="uint"),
            }

        self.assert_follows("bool", returned)

    def test_a_parameter_diverges_if_any_argument_does(self):
        def called(value):
            return {
                "body": lines(call(), call().replace("%y", value)),
                "functions": helper(decided("%n = OpCopyObject %uint %y")),
            }

        self.assert_follows("uint", called)

    def test_a_long_chain(self):
        def chain(value):
            steps = (f"%s{i + 1} = OpIAdd %uint %s{i} %y" for i in range(100))
            return decided(lines(f"%s0 = OpNot %uint {value}", *steps, "%n = OpNot %uint %s100"))

        self.assert_follows("uint", chain)
