from ..control import WORK, built_in, call, helper, leave_if, lines
from ..shapes import BARRIER, Shapes
from .scalar import BROADCAST, GROUPS


def trap(*body):
    return leave_if("%c", *body, by="OpUnreachable")


class DeadEnds(Shapes):
    rule = "dead-ends"

    def test_a_trap_in_the_kernel_or_a_helper_returns(self):
        self.assertNotIn("OpUnreachable", self.rewrite(lines(BROADCAST, trap(WORK)), **GROUPS))
        out = self.rewrite(lines(BROADCAST, call()), functions=helper(trap(WORK)), **GROUPS)
        self.assertNotIn("OpUnreachable", out)

    def test_a_built_in_or_a_required_size_counts_as_use(self):
        for parts in (
            built_in("SubgroupLocalInvocationId"),
            {
                "head": "OpCapability SubgroupDispatch",
                "notes": "OpExecutionMode %k SubgroupSize 8",
            },
        ):
            self.assertNotIn("OpUnreachable", self.rewrite(trap(WORK), **parts))

    def test_near_misses_stay(self):
        self.assert_untouched(lines(BARRIER, trap(WORK)))
        self.assert_untouched(lines(BROADCAST, trap()), **GROUPS)
