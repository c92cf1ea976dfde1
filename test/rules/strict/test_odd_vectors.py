from ..shapes import Shapes, module


class OddVectors(Shapes):
    rule = "odd-vectors"

    def test_the_next_power_of_two(self):
        for lanes, legal in ((5, 8), (7, 8), (9, 16), (15, 16)):
            out = self.repair("components", f"%p = OpBitcast %global_v{lanes}uint %own")
            self.assert_shape(out, f"OpBitcast %_ptr_CrossWorkgroup_v{legal}uint _")

    def test_a_value_would_grow(self):
        for kind in ("v5uint", "a2_v5uint"):
            body = f"%p = OpBitcast %global_{kind} %own\n%v = OpLoad %{kind} %p"
            self.assert_reported("values of 5 lanes", module(body))

    def test_legal_vectors_stay(self):
        self.assert_untouched("%p = OpBitcast %global_v3uint %own")
