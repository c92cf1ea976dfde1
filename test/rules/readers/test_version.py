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

    def test_a_bitcast_between_a_pointer_and_a_vector(self):
        for body, constant in [
            ("%r = OpBitcast %v2uint %in", ""),
            ("%r = OpBitcast %global_uint %null_v2uint", ""),
            ("", "%r = OpSpecConstantOp %global_uint Bitcast %null_v2uint"),
        ]:
            self.assert_left("pointer and a vector", body, constant, version="1.5")

    def test_fast_math_where_only_1_6_allows_it(self):
        direct = "OpDecorate %r FPFastMathMode NSZ"
        group = "OpDecorate %g FPFastMathMode NSZ\n%g = OpDecorationGroup\nOpGroupDecorate %g %r"
        for notes in (direct, group):
            for inst in ("OpFNegate %float %f", "OpFOrdLessThan %bool %f %f",
                         "OpUnordered %bool %f %f", "OpExtInst %float %cl sqrt %f"):  # fmt: skip
                self.assert_left("FPFastMathMode", f"%r = {inst}", notes=notes, version="1.6")
            out = self.rewrite("%r = OpFAdd %float %f %f", notes=notes, version="1.6")
            self.assertIn("; Version: 1.4", out)

    def test_a_broadcast_from_an_undefined_lane(self):
        body = "%r = OpGroupNonUniformBroadcast %uint %uint_3 %x %undef_uint"
        self.assert_left("lane", body, head="OpCapability GroupNonUniformBallot", version="1.5")
