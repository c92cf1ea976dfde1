from ..shapes import Shapes


class DecorateString(Shapes):
    rule = "decorate-string"

    def test_values_and_members_keep_their_text(self):
        notes = 'OpDecorateString %own UserSemantic "a"\nOpMemberDecorateString %pair 1 UserSemantic "b"'
        self.assert_shape(
            self.rewrite("%p = OpCopyObject %pair %null_pair", notes=notes),
            'OpDecorate _ UserSemantic "a"\nOpMemberDecorate _ 1 UserSemantic "b"',
        )
