from ..shapes import Shapes, helper


class TripleCalls(Shapes):
    rule = "triple-calls"

    def call(self, returns, takes):
        body = f"%r = OpFunctionCall %{returns} %g %null_{takes}"
        return {"body": body, "functions": helper("g", "DontInline", returns=returns, takes=takes)}

    def test_results_and_parameters(self):
        for types in (("v3float", "uint"), ("uint", "v3uchar")):
            self.assert_shape(self.rewrite(**self.call(*types)), "OpFunction _ Inline _")

    def test_other_vectors_stay(self):
        self.assert_untouched(**self.call("v4float", "v2uint"))
