from ..control import WORK, in_helper, leave_if, lines, two_entry_loop
from ..shapes import BARRIER, Shapes
from .scalar import BROADCAST, ENDLESS, GROUPS


class TangledLoops(Shapes):
    rule = "tangled-loops"

    def test_each_return_gets_an_endless_loop(self):
        out = self.rewrite(lines(leave_if("%c"), two_entry_loop(WORK, WORK)))
        self.assert_shape(out, ENDLESS)
        self.assertEqual(out.count("OpShiftRightLogical"), 2)

    def test_a_loop_in_a_helper_ends_its_kernel_so(self):
        out = self.rewrite(**in_helper(two_entry_loop(WORK, WORK)))
        helper, kernel = out.split("OpFunctionEnd")[:2]
        self.assertNotIn("OpShiftRightLogical", helper)
        self.assertIn("OpShiftRightLogical", kernel)

    def test_reads_of_local_memory_become_volatile(self):
        body = lines(two_entry_loop(WORK, WORK), BARRIER, "%read = OpLoad %uint %shared")
        out = self.rewrite(body, globals="%shared = OpVariable %local_uint Workgroup")
        self.assert_shape(out, "$shared = OpVariable _ Workgroup\nOpLoad %uint $shared Volatile")

    def test_core_instructions_work_in_a_sub_group_of_one(self):
        out = self.rewrite(lines(BROADCAST, two_entry_loop(WORK, WORK)), **GROUPS)
        self.assert_shape(out, ENDLESS)

    def test_other_sub_group_instructions_are_reported(self):
        body = lines("%elected = OpGroupNonUniformElect %bool %uint_3", two_entry_loop(WORK, WORK))
        self.assert_left("need the vectorizer", body, head="OpCapability GroupNonUniform")
