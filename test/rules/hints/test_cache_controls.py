from ..shapes import Shapes


class CacheControls(Shapes):
    rule = "cache-controls"
    loses = True

    def test_both_decorations_go(self):
        out = self.rewrite(
            "",
            head='OpCapability CacheControlsINTEL\nOpExtension "SPV_INTEL_cache_controls"',
            notes="""OpDecorate %own CacheControlLoadINTEL 0 UncachedINTEL
                OpDecorate %out CacheControlStoreINTEL 0 UncachedINTEL
                OpDecorate %out Alignment 4""",
        )
        self.assertNotIn("INTEL", out)
        self.assertIn("Alignment 4", out)
