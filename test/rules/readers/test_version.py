from ..shapes import Shapes


class Version(Shapes):
    rule = "version"

    def test_lowered(self):
        for version in ("1.5", "1.6"):
            self.assertIn("; Version: 1.4", self.rewrite("", version=version))

    def test_older_headers_stay(self):
        for version in ("1.0", "1.2", "1.4"):
            self.assert_untouched("", version=version)

    def test_blockers_are_named(self):
        self.assert_left("DotProduct", "", head="OpCapability DotProduct", version="1.6")
        self.assert_left(
            "NonSemantic", "", head='%notes = OpExtInstImport "NonSemantic.Notes"', version="1.6"
        )
        self.assert_left(
            "run-time lane",
            "%r = OpGroupNonUniformBroadcast %uint %uint_3 %x %y",
            head="OpCapability GroupNonUniformBallot",
            version="1.5",
        )

    def test_a_declared_extension_lifts_the_block(self):
        head = 'OpCapability DotProduct\nOpExtension "SPV_KHR_integer_dot_product"'
        self.assertIn("; Version: 1.4", self.rewrite("", head=head, version="1.6"))
