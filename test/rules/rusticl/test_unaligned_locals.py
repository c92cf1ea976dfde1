from ..shapes import Shapes


class UnalignedLocals(Shapes):
    rule = "unaligned-locals"
    loses = True
    local = "%t = OpVariable %local_v2uint Workgroup"

    def test_loads_and_stores(self):
        out = self.rewrite("%v = OpLoad %v2uint %t Aligned 2\nOpStore %t %v Aligned 1", self.local)
        self.assertEqual((out.count("OpLoad %uchar"), out.count("OpStore")), (8, 8))
        self.assert_shape(
            out,
            """$p = OpInBoundsPtrAccessChain _ _ %ulong_7
            $byte = OpLoad %uchar $p None
            $wide = OpUConvert %uint $byte
            OpShiftLeftLogical %uint $wide %uint_24
            $lane = OpCompositeExtract %uint _ 1
            OpShiftRightLogical %uint $lane %uint_24
            OpInBoundsPtrAccessChain _ _ %ulong_7""",
        )

    def test_private_memory(self):
        out = self.rewrite("%t = OpVariable %private_uint Function\nOpStore %t %x Aligned 1")
        self.assertEqual(out.count("OpStore"), 4)

    def test_a_whole_struct(self):
        self.assert_left(
            "whole struct",
            "%v = OpLoad %pair %t Aligned 1",
            "%t = OpVariable %local_pair Workgroup",
        )

    def test_copies(self):
        for access in (
            "OpCopyMemorySized %out %t %ulong_8 Aligned 4 Aligned 2",
            "OpCopyMemorySized %t %in %ulong_8",
        ):
            self.assert_shape(
                self.rewrite(access, self.local),
                "OpIEqual %bool _ %ulong_8\n$byte = OpLoad %uchar _ None\nOpStore _ $byte None",
            )

    def test_volatile_stays_so(self):
        out = self.rewrite("%v = OpLoad %v2uint %t Volatile|Aligned 1", self.local)
        self.assert_shape(out, "OpLoad %uchar _ Volatile")

    def test_aligned_lanes_and_other_memory_stay(self):
        self.assert_untouched(
            """%v = OpLoad %v2uint %t Aligned 4
            OpStore %t %v
            OpStore %out %x Aligned 1
            OpCopyMemorySized %out %t %ulong_8 Aligned 1 Aligned 4""",
            self.local,
        )
