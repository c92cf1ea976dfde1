from ..shapes import Shapes, edited, module


class Declarations(Shapes):
    rule = "declarations"

    def test_types(self):
        for capability, kind in (
            ("Int8", "uchar"),
            ("Int16", "ushort"),
            ("Float64", "double"),
            ("GenericPointer", "generic_uint"),
        ):
            lacking = edited(module(f"%r = OpUndef %{kind}"), f"OpCapability {capability}\n", "")
            self.assertIn(f"OpCapability {capability}\n", self.settle(lacking))
        self.assertIn("Vector16", self.repair("Vector16", "%r = OpUndef %v8uint"))

    def test_instructions(self):
        atomic = "%p = OpBitcast %global_ulong %out\nOpAtomicStore %p %uint_1 %uint_0 %id"
        self.assertIn("Int64Atomics", self.repair("Int64Atomics", atomic))
        shuffle = "%r = OpGroupNonUniformShuffle %uint %uint_3 %x %y"
        self.assertIn("Version: 1.3", self.repair("NonUniformShuffle", shuffle, version="1.2"))

    def test_extensions(self):
        self.assertIn(
            "SPV_KHR_bit_instructions",
            self.repair("extensions", "", head="OpCapability BitInstructions"),
        )
        out = self.repair(
            "NoSignedWrap",
            "%r = OpIAdd %uint %x %y",
            notes="OpDecorate %r NoSignedWrap",
            version="1.2",
        )
        self.assertIn("no_integer_wrap", out)

    def test_what_is_implied_or_renamed_is_not_added(self):
        self.assert_untouched("", head='OpCapability OptNoneINTEL\nOpExtension "SPV_EXT_optnone"')
        self.assert_untouched(
            "%r = OpGroupNonUniformElect %bool %uint_3", head="OpCapability GroupNonUniformVote"
        )
