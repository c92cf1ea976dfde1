from ..shapes import Shapes

PACKED = "OpDecorate %record CPacked"


def member(access="", pointer="%p = OpBitcast %global_record %own"):
    return {
        "body": f"""{pointer}
            %whole = OpLoad %record %p {access}
            %vector = OpCompositeExtract %v4uint %whole 1""",
        "globals": "%record = OpTypeStruct %uint %v4uint",
    }


class UnalignedMembers(Shapes):
    rule = "unaligned-members"

    def test_each_member_gets_the_alignment_that_it_has(self):
        self.assert_shape(self.rewrite(**member("Aligned 4")), "OpLoad %v4uint _ Aligned 4")
        self.assert_shape(self.rewrite(**member(), notes=PACKED), "OpLoad %v4uint _ Aligned 1")

    def test_an_aligned_or_a_private_aggregate_stays(self):
        self.assert_untouched(**member())
        self.assert_untouched(**member("Aligned 16"))
        private = "%p = OpVariable %private_record Function"
        self.assert_untouched(**member(pointer=private), notes=PACKED)
