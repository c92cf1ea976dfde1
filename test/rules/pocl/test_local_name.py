from ..control import call, helper, lines
from ..shapes import Shapes

CELL, USE = "%cell = OpVariable %local_uint Workgroup", "OpStore %cell %x"
CPP = "OpSource OpenCL_CPP 100000\n"


class LocalName(Shapes):
    rule = "local-name"

    def test_the_old_name_follows_the_kernels(self):
        for old, new in {"": "k.", "tile": "k.tile", "keys": "k.keys"}.items():
            out = self.rewrite(USE, CELL, notes=CPP + (f'OpName %cell "{old}"' if old else ""))
            self.assert_shape(out, f'OpName $cell "{new}"\n$cell = OpVariable _ Workgroup')
            self.assertEqual(out.count("OpName"), 1)

    def test_a_use_in_a_helper_or_through_a_constant(self):
        self.assertIn('"k."', self.rewrite(call(), CELL, helper(USE), notes=CPP))
        cast = lines(CELL, "%cast = OpSpecConstantOp %local_float Bitcast %cell")
        self.assertIn('"k."', self.rewrite("OpStore %cast %f", cast, notes=CPP))

    def test_other_sources_and_variables_stay(self):
        self.assert_untouched(USE, CELL, notes="OpSource OpenCL_C 200000")
        self.assert_untouched(USE, CELL, notes=CPP + 'OpName %cell "k.tile"')
        self.assert_untouched("", CELL, notes=CPP)
        self.assert_untouched(USE, "%cell = OpVariable %global_uint CrossWorkgroup", notes=CPP)

    def test_a_variable_that_others_may_use_is_reported(self):
        for notes in (
            f'OpEntryPoint Kernel %helper "second" %cell\n{CPP}',
            f'{CPP}OpDecorate %helper LinkageAttributes "helper" Export',
            f'{CPP}OpDecorate %cell LinkageAttributes "cell" Export',
        ):
            self.assert_left("several kernels or modules", USE, CELL, helper(USE), notes=notes)
