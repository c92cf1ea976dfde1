from ..shapes import Shapes


class PointerBitcast(Shapes):
    rule = "pointer-bitcast"

    def test_integers(self):
        out = self.rewrite("%n = OpBitcast %ulong %own\n%p = OpBitcast %global_float %n")
        self.assert_shape(out, "$n = OpConvertPtrToU %ulong _\nOpConvertUToPtr _ $n")

    def test_vectors(self):
        out = self.rewrite(
            "%n = OpBitcast %v2uint %own\n%p = OpBitcast %global_float %n", version="1.5"
        )
        self.assert_shape(
            out,
            """$a = OpConvertPtrToU %ulong _
            $n = OpBitcast %v2uint $a
            $b = OpBitcast %ulong $n
            OpConvertUToPtr _ $b""",
        )

    def test_other_casts_stay(self):
        self.assert_untouched("%p = OpBitcast %global_float %own\n%v = OpBitcast %v2uint %id")
