from lab import tools

from ..shapes import Shapes, edited, helper, legalize, module


class UndefinedArguments(Shapes):
    rule = "undefined-arguments"

    guard = (
        "OpBranchConditional %c %then %join\n%then = OpLabel\n{}\nOpBranch %join\n%join = OpLabel\n"
    )
    root = "\n%r = OpExtInst %float %cl sqrt %a"

    def test_a_phi_through_arithmetic(self):
        phis = """%v = OpPhi %float %f %then %undef_float %entry
            %lanes = OpCompositeInsert %v2uint %x %undef_v2uint 0
            %a = OpFMul %float %v %f"""
        self.assert_shape(
            self.rewrite(self.guard.format("") + phis + self.root),
            """$unset = OpUndef %v2uint
            $zero = OpConstantNull %float
            OpPhi %float _ _ $zero _
            OpCompositeInsert %v2uint _ $unset 0""",
        )

    def test_an_argument_of_a_callee(self):
        callee = helper("g", body="%r = OpExtInst %float %cl sqrt %g_x", takes="float")
        out = self.rewrite("%n = OpFunctionCall %uint %g %undef_float", functions=callee)
        self.assert_shape(out, "$zero = OpConstantNull %float\nOpFunctionCall %uint _ $zero")

    def test_a_variable_that_is_set_under_a_guard(self):
        body = "%v = OpVariable %private_float Function\nOpLifetimeStart %v 0\n"
        out = self.rewrite(
            body + self.guard.format("OpStore %v %f") + "%a = OpLoad %float %v" + self.root
        )
        self.assert_shape(
            out, "$zero = OpConstantNull %float\nOpStore _ $zero\nOpBranchConditional _ _ _"
        )
        self.assertNotIn("OpLifetime", out)

    def test_a_late_variable_is_filled_where_it_stands(self):
        early = module("%v = OpUndef %private_float\n%a = OpLoad %float %v" + self.root)
        late = edited(
            early, "OpUndef %_ptr_Function_float", "OpVariable %_ptr_Function_float Function"
        )
        self.assert_shape(
            tools.disassemble(legalize(late, *self.only())),
            "$v = OpVariable _ Function\nOpStore $v _\nOpLoad %float $v",
        )

    def test_an_array_that_is_set_in_part(self):
        body = """%v = OpVariable %private_a4_float Function
            %p = OpAccessChain %private_float %v %uint_1
            OpStore %p %f
            %q = OpAccessChain %private_float %v %x
            %a = OpLoad %float %q"""
        self.assertIn("OpCopyMemorySized", self.rewrite(body + self.root))

    def test_what_is_defined_or_reaches_no_built_in_stays(self):
        variable = "%v = OpVariable %private_float Function\n"
        self.assert_untouched(
            variable + self.guard.format("OpStore %v %f\n%a = OpLoad %float %v" + self.root)
        )
        self.assert_untouched(variable + "%a = OpLoad %float %v Volatile" + self.root)
        self.assert_untouched(variable + "%b = OpLoad %float %v\n%a = OpFNegate %float %b")
