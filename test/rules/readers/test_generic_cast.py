from ..shapes import Shapes


class GenericCast(Shapes):
    rule = "generic-cast"

    cast = """%p = OpBitcast %global_{0} %own
        %g = OpPtrCastToGeneric %generic_{0} %p
        %r = OpGenericCastToPtrExplicit %local_{0} %g Workgroup"""

    def test_it_is_made_on_bytes(self):
        for kind in ("float", "v4uchar", "pair"):
            self.assert_shape(
                self.rewrite(self.cast.format(kind)),
                """$b = OpBitcast %_ptr_Generic_uchar _
                $r = OpGenericCastToPtrExplicit %_ptr_Workgroup_uchar $b Workgroup
                OpBitcast _ $r""",
            )

    def test_bytes_stay(self):
        self.assert_untouched(self.cast.format("uchar"))
