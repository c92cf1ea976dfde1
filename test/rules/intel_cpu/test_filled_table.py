from ..shapes import UNTYPED, Shapes


class FilledTable(Shapes):
    rule = "filled-table"
    table = "%t = OpVariable %private_a8_uint Function\n"
    fill = "OpStore %t %null_a8_uint\n"
    read = "%p = OpInBoundsAccessChain %private_uint %t %x\n%r = OpLoad %uint %p\nOpStore %out %r"

    def test_a_store_or_a_copy_of_constants(self):
        zeros = "%zeros = OpVariable %constant_a8_uint UniformConstant %null_a8_uint"
        for fill in (self.fill, "OpCopyMemorySized %t %zeros %ulong_32\n"):
            out = self.rewrite(self.table + fill + self.read, zeros)
            self.assert_shape(out, "$t = OpVariable _ Function\nOpLifetimeStart $t 0")

    def test_an_initializer_is_copied_in_after_the_start(self):
        self.assert_shape(
            self.rewrite("%t = OpVariable %private_a8_uint Function %null_a8_uint\n" + self.read),
            """$zeros = OpVariable _ UniformConstant _
            $t = OpVariable _ Function
            OpLifetimeStart $t 0
            OpCopyMemorySized $t $zeros %ulong_32""",
        )

    def test_an_untyped_variable(self):
        table = "%t = OpUntypedVariableKHR %untyped_private Function %a8_uint"
        read = self.read.replace(
            "OpInBoundsAccessChain %private_uint",
            "OpUntypedAccessChainKHR %untyped_private %a8_uint",
        )
        for filled in (f"{table}\n{self.fill}", f"{table} %null_a8_uint\n"):
            self.assert_shape(
                self.rewrite(filled + read, head=UNTYPED),
                """$t = OpUntypedVariableKHR _ Function _
                $typed = OpBitcast _ $t
                OpLifetimeStart $typed 0""",
            )

    def test_safe_tables_stay(self):
        self.assert_untouched(self.table + "OpLifetimeStart %t 0\n" + self.fill + self.read)
        self.assert_untouched(self.table + self.fill + self.read.replace("%t %x", "%t %uint_3"))
        self.assert_untouched(self.table + self.read + "\nOpStore %p %y")
