from ..shapes import UNTYPED, Shapes, findings, helper, module

TABLE = """%v = OpUntypedVariableKHR %untyped_private Function %a8_uint %null_a8_uint
    %last = OpUntypedInBoundsAccessChainKHR %untyped_private %a8_uint %v %uint_7
    OpStore %last %x
    %p = OpUntypedInBoundsAccessChainKHR %untyped_private %a8_uint %v %x
    %r = OpLoad %uint %p
    OpStore %out %r"""
ANY = "%any = OpBitcast %untyped_global %out\n"


class UntypedPointers(Shapes):
    rule = "untyped-pointers"

    def typed(self, body, **parts):
        out = self.rewrite(body, head=UNTYPED, **parts)
        self.assertNotIn("ntyped", out)
        return out

    def test_a_variable_and_its_chains_need_no_cast(self):
        out = self.typed(TABLE)
        self.assert_shape(
            out,
            """$v = OpVariable %_ptr_Function__arr_uint_uint_8 Function _
            $p = OpInBoundsAccessChain %_ptr_Function_uint $v %uint_7
            OpStore $p _""",
        )
        self.assertNotIn("OpBitcast", out)

    def test_later_rules_see_their_shapes(self):
        rules = {finding["rule"] for finding in findings(module(TABLE, head=UNTYPED))}
        self.assertIn("filled-table", rules)

    def test_an_access_casts_to_its_own_type(self):
        accesses = {
            "float": "%r = OpLoad %float %any",
            "ulong": "OpStore %any %id",
            "v2float": "%r = OpExtInst %v2float %cl fract %null_v2float %any",
            "v2uchar": "%r = OpUntypedPtrAccessChainKHR %untyped_global %v2uchar %any %x",
            "ushort": "%r = OpAtomicIAdd %ushort %any %uint_1 %uint_0 %ushort_1",
        }
        for kind, access in accesses.items():
            with self.subTest(kind):
                self.assertIn(f"OpBitcast %_ptr_CrossWorkgroup_{kind} ", self.typed(ANY + access))

    def test_pointers_meet_as_bytes(self):
        body = """OpBranchConditional %c %then %join
            %then = OpLabel
            %next = OpUntypedPtrAccessChainKHR %untyped_global %float %any %x
            OpBranch %join
            %join = OpLabel
            %p = OpPhi %untyped_global %any %entry %next %then
            %bytes = OpPtrDiff %ulong %p %any"""
        self.assert_shape(
            self.typed(ANY + body),
            """$next = OpPtrAccessChain %_ptr_CrossWorkgroup_float _ _
            $cast = OpBitcast %_ptr_CrossWorkgroup_uchar $next
            $p = OpPhi %_ptr_CrossWorkgroup_uchar _ _ $cast _
            $start = OpBitcast %_ptr_CrossWorkgroup_uchar _
            OpPtrDiff %ulong $p $start""",
        )

    def test_constants_and_initializers(self):
        constants = """%g = OpUntypedVariableKHR %untyped_global CrossWorkgroup %a8_uint %null_a8_uint
            %third = OpSpecConstantOp %untyped_global UntypedInBoundsAccessChainKHR %a8_uint %g %uint_2
            %holder = OpUntypedVariableKHR %untyped_global CrossWorkgroup %untyped_global %third"""
        out = self.rewrite("%p = OpLoad %untyped_global %holder", globals=constants, head=UNTYPED)
        self.assert_shape(
            out,
            """$third = OpSpecConstantOp %_ptr_CrossWorkgroup_uint InBoundsAccessChain _ %uint_2
            $bytes = OpSpecConstantOp %_ptr_CrossWorkgroup_uchar Bitcast $third
            OpVariable _ CrossWorkgroup $bytes""",
        )

    def by_value(self, argument):
        return {
            "body": f"""%v = OpUntypedVariableKHR %untyped_private Function %pair
                %p = {argument}
                %r = OpFunctionCall %uint %sum %p""",
            "functions": helper("sum", takes="untyped_private"),
            "notes": "OpDecorate %sum_x FuncParamAttr ByVal",
        }

    def test_a_value_has_the_size_of_what_is_passed(self):
        out = self.typed(**self.by_value("OpBitcast %untyped_private %v"))
        self.assertRegex(out, "OpFunctionParameter %_ptr_Function__struct")

    def test_a_value_of_unknown_size_is_left(self):
        parts = self.by_value("OpCopyObject %untyped_private %v") | {"head": UNTYPED}
        self.assert_left("how large", **parts)
        self.assert_untouched(**parts)

    def copy(self, size):
        return {
            "body": f"""{ANY}%e = OpUntypedGroupAsyncCopyKHR %event %uint_2 %tile %any {size} %id %id %null_event
                OpUntypedPrefetchKHR %any %ulong_64""",
            "globals": """%event = OpTypeEvent
                %tile = OpUntypedVariableKHR %untyped_local Workgroup %a8_uint""",
        }

    def test_async_copy(self):
        self.assert_shape(
            self.typed(**self.copy("%uint_16")),
            "$to = OpBitcast %_ptr_Workgroup_v2ulong _\nOpGroupAsyncCopy _ %uint_2 $to _ _ _ _",
        )

    def test_a_module_is_left_whole(self):
        parts = self.copy("%uint_12") | {"head": UNTYPED}
        self.assert_left("no type of the size", **parts)
        self.assert_untouched(**parts)

    def test_an_unused_declaration_goes(self):
        self.typed("")
