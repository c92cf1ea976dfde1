from ..control import built_in
from ..shapes import Shapes
from .scalar import BROADCAST, GROUPS


class LoneSubGroups(Shapes):
    rule = "lone-sub-groups"

    def test_a_broadcast_keeps_its_value(self):
        self.assert_shape(
            self.rewrite(BROADCAST, **GROUPS),
            """$alone = OpIEqual %bool _ %uint_1
            $together = OpGroupBroadcast %uint %uint_3 $x %uint_0
            OpSelect %uint $alone $x $together""",
        )

    def test_an_exclusive_scan_gives_its_identity(self):
        identities = {"IAdd": 0, "UMax": 0, "UMin": 2**32 - 1, "SMin": 2**31 - 1, "SMax": 2**31}
        for name, identity in identities.items():
            scan = f"%got = OpGroup{name} %uint %uint_3 ExclusiveScan %x"
            self.assert_shape(self.rewrite(scan, **GROUPS), f"OpSelect %uint _ %uint_{identity} _")

    def test_the_identities_of_floats(self):
        head = "OpCapability GroupNonUniformArithmetic"
        for name, identity in {"FMul": "1", "FMin": "0x1p+128", "FMax": "-0x1p+128"}.items():
            body = f"""%real = OpConvertUToF %float %x
                %got = OpGroupNonUniform{name} %float %uint_3 ExclusiveScan %real"""
            self.assertIn(f"OpConstant %float {identity}\n", self.rewrite(body, head=head))

    def test_near_misses_stay(self):
        self.assert_untouched(BROADCAST.replace("%uint_3", "%uint_2"), **GROUPS)
        self.assert_untouched("%got = OpGroupIAdd %uint %uint_3 InclusiveScan %x", **GROUPS)

    def test_an_odd_built_in_is_reported(self):
        self.assert_left(
            "SubgroupMaxSize", BROADCAST, **built_in("SubgroupMaxSize", "ulong"), **GROUPS
        )
