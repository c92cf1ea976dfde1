from ..shapes import Shapes


class ByValStruct(Shapes):
    rule = "byval-struct"
    notes = "OpDecorate %value FuncParamAttr ByVal\nOpDecorate %value Alignment 4"

    def test_array_is_wrapped_and_keeps_its_decorations(self):
        parameter = "%value = OpFunctionParameter %private_a3_uint"
        out = self.rewrite("%r = OpLoad %a3_uint %value", params=parameter, notes=self.notes)
        self.assert_shape(
            out,
            """OpDecorate $new FuncParamAttr ByVal
            OpDecorate $new Alignment 4
            $wrapper = OpTypeStruct %_arr_uint_uint_3
            $pointer = OpTypePointer Function $wrapper
            $new = OpFunctionParameter $pointer
            $old = OpBitcast _ $new
            OpLoad _ $old""",
        )

    def test_the_twin_that_drivers_run_is_wrapped_too(self):
        out = self.rewrite(
            "%call = OpFunctionCall %void %twin %value",
            functions="""%twin = OpFunction %void None %fn_void__private_uint
                %inner = OpFunctionParameter %private_uint
                %start = OpLabel
                OpReturn
                OpFunctionEnd""",
            params="%value = OpFunctionParameter %private_uint",
            notes=f'OpName %twin "k"\n{self.notes}\nOpDecorate %inner FuncParamAttr ByVal',
        )
        self.assertEqual(out.count("OpFunctionParameter %_ptr_Function__struct"), 2)

    def test_structs_and_plain_pointers_stay(self):
        self.assert_untouched(
            "", params="%value = OpFunctionParameter %private_pair", notes=self.notes
        )
        self.assert_untouched("", params="%value = OpFunctionParameter %global_a3_uint")
