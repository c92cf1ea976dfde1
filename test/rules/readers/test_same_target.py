from ..shapes import Shapes


class SameTarget(Shapes):
    rule = "same-target"

    def test_with_and_without_a_merge(self):
        for merge in ("", "OpSelectionMerge %next None\n"):
            out = self.rewrite(merge + "OpBranchConditional %c %next %next 1 2\n%next = OpLabel")
            self.assert_shape(out, "OpBranch $next\n$next = OpLabel")
            self.assertNotIn("Merge", out)

    def test_two_targets_stay(self):
        self.assert_untouched(
            "OpBranchConditional %c %a %b\n%a = OpLabel\nOpBranch %b\n%b = OpLabel"
        )
