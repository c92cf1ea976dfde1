from ..shapes import Shapes


class DeviceScope(Shapes):
    rule = "device-scope"
    loses = True

    uses = """%r = OpAtomicIAdd %uint %out %uint_{0} %uint_0 %x
        OpAtomicStore %out %uint_{0} %uint_0 %x
        OpMemoryBarrier %uint_{0} %uint_272
        OpControlBarrier %uint_2 %uint_{0} %uint_272"""

    def test_only_the_scope_changes(self):
        self.assert_shape(
            self.rewrite(self.uses.format(0)),
            """OpAtomicIAdd %uint _ %uint_1 %uint_0 _
            OpAtomicStore _ %uint_1 %uint_0 _
            OpMemoryBarrier %uint_1 %uint_272
            OpControlBarrier %uint_2 %uint_1 %uint_272""",
        )

    def test_a_collective_over_the_work_group(self):
        self.assert_left("collective", "%r = OpGroupIAdd %uint %uint_2 Reduce %x")

    def test_narrower_scopes_stay(self):
        self.assert_untouched(self.uses.format(2))
