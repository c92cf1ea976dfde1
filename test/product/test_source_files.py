"""OpenCL C as an input of the command."""

import json

from drivers.needs import need
from lab import tools

from .folder import InFolder

SOURCE = b"""#include "sign.h"
kernel void wave(global float *out, global const float *in)
{
    float x = SIGN in[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = x;
}
"""
OPTIONS = ["--target=intel-cpu", '--build-options=-I "my headers" -D NEGATE']


class SourceFiles(InFolder):
    def setUp(self):
        need("llvm-15")
        super().setUp()
        self.write("wave.cl", SOURCE)
        self.write(
            "my headers/sign.h", b"#ifdef NEGATE\n#define SIGN -\n#else\n#define SIGN\n#endif"
        )

    def test_check_sees_the_build_options_and_names_the_line(self):
        self.assertRegex(
            self.command("--check", *OPTIONS, "wave.cl", status=1).stdout,
            rb"^wave.cl: kernel wave\n  negation: .*; 1 place at \S*wave.cl:4\n$",
        )
        self.command("--check", "--target=intel-cpu", '--build-options=-I "my headers"', "wave.cl")

    def test_each_language_version(self):
        self.write(
            "sum.cl",
            b"kernel void k(global uint *p) { p[0] = __builtin_add_overflow(p[1], 1, p + 2); }",
        )
        for version in ("1.0", "1.1", "1.2", "2.0", "3.0"):
            self.command(f"--build-options=-cl-std=CL{version}", "sum.cl", "-o", "sum.spv")
            self.assertEqual(tools.invalidity(self.read("sum.spv")), "")

    def test_check_leaves_out_the_bugs_of_spirv_readers(self):
        self.write(
            "table.cl",
            b"kernel void k(global uint *p) { *p = ((uint[8]){[7] = *p})[p[1] & 7]; }",
        )

        def rules(*options):
            result = self.command("--report=json", "--target=intel-cpu", *options, "table.cl")
            return [
                finding["rule"] for finding in json.loads(result.stdout)["files"][0]["findings"]
            ]

        self.assertEqual(rules(), [])
        self.assertIn("filled-table", rules("--enable=filled-table"))
        self.assertIn("filled-table", rules("-o", "table.spv"))

    def test_the_output_is_spirv_also_when_no_rule_fires(self):
        self.command(*OPTIONS, "--disable=all", "wave.cl", "-o", "plain/")
        self.command(*OPTIONS, "wave.cl", "-o", "cured.spv")
        self.assertEqual(tools.invalidity(self.read("plain/wave.spv")), "")
        self.assertNotEqual(self.read("cured.spv"), self.read("plain/wave.spv"))
        self.assertEqual(
            tools.legalize(self.read("plain/wave.spv"), OPTIONS[0]), self.read("cured.spv")
        )

    def test_the_source_is_never_overwritten(self):
        (self.folder / "link.spv").symlink_to("wave.cl")
        for output in (["--in-place"], ["-o", "wave.cl"], ["-o", "link.spv"]):
            result = self.command(*OPTIONS, "wave.cl", *output, status=2)
            self.assertIn(b"take the place of OpenCL C source", result.stderr)
        self.assertEqual(self.read("wave.cl"), SOURCE)

    def test_errors_name_their_cause(self):
        self.write("odd.cl", b"#error \x1b[2J\n")
        for arguments, cause in [
            (["wave.cl"], rb"(?s)'sign.h' file not found.*\nwave.cl: error: "),
            (["--build-options=-fplugin=x", "wave.cl"], rb"build option is unknown"),
            (["missing.cl"], rb"No such file"),
            (["odd.cl"], rb"^[^\x1b]*\[2J[^\x1b]*$"),
        ]:
            self.assertRegex(self.command("--check", *arguments, status=2).stderr, cause)
