from ..shapes import Shapes, edited, module


class LateVariables(Shapes):
    rule = "late-variables"

    def test_the_initializer_is_stored_where_the_variable_stood(self):
        early = module(
            "OpBranch %next\n%next = OpLabel\n%v = OpUndef %private_uint\nOpStore %v %uint_7"
        )
        late = edited(
            early, "OpUndef %_ptr_Function_uint", "OpVariable %_ptr_Function_uint Function %uint_2"
        )
        self.assert_shape(
            self.settle(late),
            "$v = OpVariable _ Function\nOpLoad %v3ulong _\nOpLabel\nOpStore $v %uint_2\nOpStore $v %uint_7",
        )

    def test_early_variables_stay(self):
        self.assert_untouched(
            "%a = OpVariable %private_uint Function\n%b = OpVariable %private_uint Function %uint_2"
        )
