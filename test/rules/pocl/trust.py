"""The cure that uniform-loop and parted-loop have in common."""

from ..shapes import Shapes


class Trust(Shapes):
    def assert_trust_ends(self, *args, **kwargs):
        self.assert_shape(
            self.rewrite(*args, **kwargs),
            """OpDecorate $variable BuiltIn LocalInvocationId
            $ids = OpLoad %v3ulong $variable
            $id = OpCompositeExtract %ulong $ids 0
            $narrow = OpUConvert %uint $id
            $zero = OpBitwiseAnd %uint $narrow _
            $never = OpINotEqual %bool $zero %uint_0
            OpBranchConditional $never $left $right
            $left = OpLabel
            OpLoad %uchar _ Volatile
            OpBranch $rest
            $right = OpLabel
            OpLoad %uint _ Volatile
            OpBranch $rest
            $rest = OpLabel""",
        )
