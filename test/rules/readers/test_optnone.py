from ..shapes import Shapes


class Optnone(Shapes):
    rule = "optnone"

    def test_the_name_changes(self):
        out = self.rewrite("", head='OpCapability OptNoneINTEL\nOpExtension "SPV_EXT_optnone"')
        self.assertIn("SPV_INTEL_optnone", out)
        self.assertNotIn("SPV_EXT_optnone", out)

    def test_the_old_name_stays(self):
        self.assert_untouched("", head='OpCapability OptNoneINTEL\nOpExtension "SPV_INTEL_optnone"')
