import re

from .shapes import BARRIER, Shapes

SHARED = "%shared = OpVariable %local_uint Workgroup"


class BarrierLoad(Shapes):
    rule = "barrier-load"
    read = "%r = OpLoad %uint %shared Aligned 4\n"
    overwrite = f"{BARRIER}\nOpStore %shared %x\n"

    def assert_pinned(self, body, **kwargs):
        out = self.rewrite(body, SHARED, notes='OpName %shared "shared"', **kwargs)
        self.assert_shape(out, "OpLoad %uint %shared Volatile|Aligned 4")

    def test_a_value_or_what_is_computed_from_it(self):
        self.assert_pinned(self.read + self.overwrite + "OpStore %out %r")
        self.assert_pinned(
            self.read + "%s = OpIMul %uint %r %uint_3\n" + self.overwrite + "OpStore %out %s"
        )

    def test_through_a_variable(self):
        self.assert_pinned(
            f"%v = OpVariable %private_uint Function\n{self.read}OpStore %v %r\n{self.overwrite}"
            "%later = OpLoad %uint %v\nOpStore %out %later"
        )

    def test_barrier_in_a_callee(self):
        wait = f"%wait = OpFunction %void None %fn_void\n%start = OpLabel\n{BARRIER}\nOpReturn\nOpFunctionEnd"
        self.assert_pinned(
            self.read + "%call = OpFunctionCall %void %wait\nOpStore %out %r", functions=wait
        )

    def test_a_loop_counts_as_a_barrier(self):
        self.assert_pinned(
            self.read + "OpStore %shared %x\nOpBranch %loop\n%loop = OpLabel\n"
            "OpBranchConditional %c %loop %done\n%done = OpLabel\nOpStore %out %r"
        )

    def test_a_loop_that_work_items_reach_apart_does_not(self):
        self.assert_untouched(
            self.read + "OpStore %shared %x\nOpBranchConditional %c %loop %end\n%loop = OpLabel\n"
            "OpBranchConditional %c %loop %done\n%done = OpLabel\nOpStore %out %r\nOpBranch %end\n%end = OpLabel",
            SHARED,
        )

    def test_with_no_barrier_only_an_earlier_write_counts(self):
        self.assert_untouched(
            self.read + "OpBranch %loop\n%loop = OpLabel\nOpBranchConditional %c %loop %done\n"
            "%done = OpLabel\nOpStore %shared %r",
            SHARED,
        )

    def test_a_copy_into_a_variable(self):
        out = self.rewrite(
            f"%v = OpVariable %private_uint Function\nOpCopyMemorySized %v %shared %ulong_4\n{self.overwrite}"
            "%r = OpLoad %uint %v\nOpStore %out %r",
            SHARED,
        )
        self.assert_shape(out, "OpCopyMemorySized _ _ %ulong_4 Volatile")

    def test_through_a_choice_of_variables(self):
        out = self.rewrite(
            "%a = OpVariable %private_uint Function\n%b = OpVariable %private_uint Function\n"
            "OpStore %a %x\nOpStore %b %y\n%p = OpSelect %private_uint %c %a %b\n"
            f"%r = OpLoad %uint %p Aligned 4\nOpLifetimeStop %a 0\n{BARRIER}\nOpStore %out %r"
        )
        self.assert_shape(
            out,
            """$zero = OpLoad %ulong _ Volatile
            $bytes = OpPtrAccessChain _ _ $zero
            $same = OpBitcast _ $bytes
            OpLoad %uint $same Volatile|Aligned 4""",
        )

    def test_loads_that_cannot_go_wrong_stay(self):
        self.assert_untouched(self.read + "OpStore %out %r\n" + self.overwrite, SHARED)
        self.assert_untouched(
            f"OpStore %shared %x\n{BARRIER}\n{self.read}{BARRIER}\nOpStore %out %r", SHARED
        )
        self.assert_untouched(self.read + "OpStore %shared %x\nOpStore %out %r", SHARED)


class BarrierTail(Shapes):
    rule = "barrier-tail"

    def region(self, exits="%join %more", test="%c", barrier=BARRIER, bypass="OpStore %own %y"):
        return f"""%uniform = OpIEqual %bool %y %uint_0
            OpBranchConditional %uniform %synced %skipped
            %synced = OpLabel
            {barrier}
            OpBranchConditional {test} {exits}
            %more = OpLabel
            OpStore %out %x
            OpBranch %join
            %skipped = OpLabel
            {bypass}
            OpBranch %join
            %join = OpLabel
            OpStore %own %x"""

    def test_edges_and_phis_go_through_one_barrier(self):
        body = self.region().replace(
            "OpStore %own %x",
            "%r = OpPhi %uint %uint_5 %synced %uint_6 %more %uint_7 %skipped\nOpStore %own %r",
        )
        self.assert_shape(
            self.rewrite(body),
            f"""{BARRIER}
            OpBranchConditional _ $funnel _
            OpBranch $funnel
            $join = OpLabel
            OpPhi %uint %uint_7 _ $merged $funnel
            $funnel = OpLabel
            $merged = OpPhi %uint %uint_5 _ %uint_6 _
            {BARRIER}
            OpBranch $join""",
        )

    def test_a_block_that_the_other_arm_shares_is_copied(self):
        out = self.rewrite(
            self.region(bypass="").replace(
                "\n            OpBranch %join\n            %join", "\nOpBranch %more\n%join"
            )
        )
        self.assertEqual((out.count("OpStore"), out.count("OpControlBarrier")), (3, 2))

    def test_returns(self):
        out = self.rewrite(
            self.region().replace("%out %x\n            OpBranch %join", "%out %x\nOpReturn")
        )
        self.assert_shape(out, f"{BARRIER}\n{BARRIER}\nOpReturn")

    def test_a_call_that_always_waits(self):
        wait = f"%wait = OpFunction %void None %fn_void\n%start = OpLabel\n{BARRIER}\nOpReturn\nOpFunctionEnd"
        out = self.rewrite(
            self.region(barrier="%call = OpFunctionCall %void %wait"), functions=wait
        )
        self.assertEqual(out.count("OpControlBarrier"), 2)

    def test_no_barrier_is_added_that_only_some_might_reach(self):
        self.assert_untouched(self.region(barrier="OpControlBarrier %uint_3 %uint_3 %uint_272"))
        maybe = f"""%wait = OpFunction %void None %fn_void__bool
            %wanted = OpFunctionParameter %bool
            %start = OpLabel
            OpBranchConditional %wanted %yes %no
            %yes = OpLabel
            {BARRIER}
            OpBranch %no
            %no = OpLabel
            OpReturn
            OpFunctionEnd"""
        self.assert_untouched(
            self.region(barrier="%call = OpFunctionCall %void %wait %uniform"), functions=maybe
        )

    def test_safe_shapes_stay(self):
        self.assert_untouched(self.region(test="%uniform"))
        self.assert_untouched(self.region(bypass=""))
        self.assert_untouched(BARRIER + "\n" + self.region(barrier=""))

    def test_several_branches_need_no_code_on_the_other_path(self):
        nested = "OpBranchConditional %c %join %last\n%last = OpLabel\nOpStore %out %x"
        body = self.region(bypass="").replace("OpStore %out %x", nested)
        self.assertEqual(self.rewrite(body).count("OpControlBarrier"), 2)

    def test_the_tail_of_a_loop_that_always_waits(self):
        loop = f"""OpBranch %turn
            %turn = OpLabel
            {BARRIER}
            OpBranchConditional %c %turn %after
            %after = OpLabel"""
        self.assertEqual(self.rewrite(self.region(barrier=loop)).count("OpControlBarrier"), 2)
        self.assert_untouched(self.region(barrier=loop, test="%uniform"))

    def test_divergent_paths_that_meet_at_a_conditional_barrier(self):
        body = f"""%uniform = OpIEqual %bool %y %uint_0
            OpBranchConditional %uniform %early %apart
            %early = OpLabel
            OpBranchConditional %uniform %done %synced
            %apart = OpLabel
            OpBranchConditional %c %more %synced
            %more = OpLabel
            OpStore %own %y
            OpBranch %synced
            %synced = OpLabel
            {BARRIER}
            OpBranch %done
            %done = OpLabel
            %r = OpPhi %uint %uint_5 %early %uint_6 %synced
            OpStore %own %r"""
        self.assert_shape(
            self.rewrite(body),
            f"""OpBranch $header
            OpBranchConditional _ _ $rest
            {BARRIER}
            OpBranchConditional _ $header $rest
            $rest = OpLabel
            {BARRIER}""",
        )
        self.assert_untouched(body.replace("%c %more", "%uniform %more"))

    def test_a_conditional_branch_that_decides_on_a_barrier(self):
        def decided(other_side, after):
            return f"""OpBranchConditional %uniform %wait %other
                %wait = OpLabel
                {BARRIER}
                OpBranch %meet
                %other = OpLabel
                {other_side}
                OpBranch %meet
                %meet = OpLabel
                {after}"""

        parting = "OpBranchConditional %c %some %all\n%some = OpLabel\nOpStore %own %y\nOpBranch %all\n%all = OpLabel"
        dead_loop = f"OpBranch $header\n{BARRIER}\nOpBranchConditional _ $header _"
        for body in (
            self.region(barrier=decided(parting, ""), test="%uniform"),
            self.region(barrier=decided("", "")),
        ):
            self.assert_shape(self.rewrite(body), dead_loop)
        self.assert_untouched(self.region(barrier=decided("", ""), bypass=""))
        self.assert_untouched("%uniform = OpIEqual %bool %y %uint_0\n" + decided(parting, ""))

    def test_no_latch_is_copied(self):
        loop = f"""OpBranch %turn
            %turn = OpLabel
            %n = OpPhi %uint %x %synced %y %latch
            OpBranchConditional %uniform %wait %latch
            %latch = OpLabel
            OpBranch %turn
            %wait = OpLabel
            {BARRIER}
            OpBranchConditional %uniform %latch %after
            %after = OpLabel"""
        self.assert_untouched(self.region(barrier=loop))


class StaleId(Shapes):
    rule = "stale-id"
    sometimes = f"""%uniform = OpIEqual %bool %y %uint_0
        OpBranchConditional %uniform %synced %done
        %synced = OpLabel
        {BARRIER}
        OpBranch %done
        %done = OpLabel
        """

    def test_the_id_is_computed_from_new_or_old_variables(self):
        local = {
            "globals": "%lid = OpVariable %input_v3ulong Input",
            "notes": "OpDecorate %lid BuiltIn LocalInvocationId",
        }
        for options in ({}, {"version": "1.0"}, local, local | {"version": "1.0"}):
            out = self.rewrite(f"{BARRIER}\n{self.sometimes}", **options)
            names = (
                "WorkgroupId WorkgroupSize NumWorkgroups GlobalSize GlobalOffset LocalInvocationId"
            )
            loads = "".join(
                f"${name} = OpLoad %v3ulong " + re.findall(rf"(%\w+) BuiltIn {name}", out)[0] + "\n"
                for name in names.split()
            )
            self.assertEqual(out.count(" BuiltIn "), 7)
            self.assert_shape(
                out,
                f"""{loads}$next = OpIAdd %v3ulong $WorkgroupId _
                $is_last = OpIEqual %v3bool $next $NumWorkgroups
                $from_end = OpISub %v3ulong $GlobalSize $WorkgroupSize
                $from_start = OpIMul %v3ulong $WorkgroupId $WorkgroupSize
                $start = OpSelect %v3ulong $is_last $from_end $from_start
                $first = OpIAdd %v3ulong $start $GlobalOffset
                $id = OpIAdd %v3ulong $first $LocalInvocationId
                OpCompositeExtract %ulong $id 0""",
            )

    def test_one_lane_through_a_pointer(self):
        lane = """%p = OpInBoundsAccessChain %input_uint %ids_variable %uint_1
            %row = OpLoad %uint %p
            OpStore %out %row"""
        out = self.rewrite(f"{BARRIER}\n{self.sometimes}{lane}", bits=32)
        self.assert_shape(out, "$row = OpIAdd %uint _ _\nOpStore _ $row")
        self.assertEqual(out.count("OpInBoundsAccessChain"), 7)

    def test_a_loop_in_a_callee_divides_too(self):
        spin = """%spin = OpFunction %void None %fn_void__bool
            %again = OpFunctionParameter %bool
            %start = OpLabel
            OpBranch %turn
            %turn = OpLabel
            OpBranchConditional %again %turn %end
            %end = OpLabel
            OpReturn
            OpFunctionEnd"""
        body = (
            "%t = OpIEqual %bool %y %uint_1\n%call = OpFunctionCall %void %spin %t\n"
            + self.sometimes
        )
        self.assertIn("GlobalOffset", self.rewrite(body, functions=spin))
        self.assert_untouched(body.replace("%spin %t", "%spin %c"), functions=spin)

    def test_a_branch_after_the_only_barrier(self):
        branch = "OpBranchConditional %uniform %more %done\n%more = OpLabel\nOpBranch %done"
        self.assertIn(
            "GlobalOffset", self.rewrite(self.sometimes.replace("OpBranch %done", branch))
        )

    def test_one_barrier_or_certain_ones_stay(self):
        self.assert_untouched(self.sometimes)
        self.assert_untouched(f"{BARRIER}\nOpStore %own %y\n{BARRIER}")

    def test_an_odd_variable_is_reported(self):
        self.assert_left(
            "input of three",
            f"{BARRIER}\n{self.sometimes}",
            "%lid = OpVariable %input_uint Input",
            notes="OpDecorate %lid BuiltIn LocalInvocationId",
        )
