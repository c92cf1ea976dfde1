from ..shapes import Shapes, module


class UnitArrayChain(Shapes):
    rule = "unit-array-chain"
    base = "%b = OpBitcast %global_a2_a1_a4_uint %in\n"

    def test_cut_at_the_run_time_index(self):
        self.assert_shape(
            self.rewrite(
                self.base + "%p = OpInBoundsAccessChain %global_uint %b %uint_1 %x %uint_3"
            ),
            """$unit = OpInBoundsAccessChain _ _ %uint_1
            $row = OpBitcast %_ptr_CrossWorkgroup__arr_uint_uint_4 $unit
            OpInBoundsPtrAccessChain %_ptr_CrossWorkgroup_uint $row _ %uint_3""",
        )

    def test_a_literal_index_stays(self):
        self.assert_untouched(self.base + "%p = OpAccessChain %global_uint %b %x %uint_0 %y")

    def test_an_array_stride_is_reported(self):
        body = self.base + "%p = OpAccessChain %global_uint %b %uint_1 %x %uint_3"
        self.assert_reported(
            "ArrayStride", module(body, notes="OpDecorate %a1_a4_uint ArrayStride 32")
        )
