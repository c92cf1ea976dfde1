import json

from lab import tools
from lab.cases import case
from rules.shapes import module

from .folder import BAD, CURED, UNFIXABLE, InFolder


class Basics(InFolder):
    def test_summary_and_quiet(self):
        self.assertEqual(
            self.command("bad.spv", "-o", "out.spv").stderr, b"bad.spv: rewrote negation (2)\n"
        )
        self.assertEqual(self.read("out.spv"), CURED)
        self.assertEqual(self.command("--quiet", "--validate", "good.spv", "-o", "-").stderr, b"")

    def test_information(self):
        self.assertIn(b"Usage:", self.command("--help").stdout)
        self.assertRegex(self.command("--version").stdout, rb"^spv-legalize \d+\.\d+\.\d+\n")
        self.assertRegex(self.command("--list-rules", "--target=pocl").stdout, rb"\nnegation +off ")
        self.assertRegex(
            self.command("--explain", "barrier-load").stdout, rb"(?s)PoCL repeats.*pocl.*https://"
        )

    def test_usage_errors(self):
        for arguments, message in [
            (
                ["--disable=negation,x", "--check"],
                b"unknown rule 'x'; the rules are all, ",
            ),
            (["--explain=x"], b"unknown rule"),
            (["--target=amd", "--check"], b"intel-cpu, intel-gpu, pocl and rusticl"),
            (["bad.spv"], b"no output"),
            (["--check", "bad.spv", "-o", "x"], b"writes nothing"),
            (["--diff", "bad.spv", "-o", "-"], b"standard output"),
            (["missing.spv", "--check"], b"No such file"),
        ]:
            self.assertIn(message, self.command(*arguments, status=2).stderr)

    def test_switches_win_over_targets(self):
        for options, fires in [
            (["--disable=negation"], False),
            (["--disable=all", "--enable=version,negation"], True),
            (["--target=pocl"], False),
            (["--target=pocl", "--target=intel-cpu:unreadable"], True),
            (["--enable=negation", "--target=pocl"], True),
        ]:
            self.assertEqual(tools.legalize(BAD, *options), CURED if fires else BAD)

    def test_a_rule_is_off_only_where_the_fix_was_seen(self):
        old = case("version/version-1-6").module()
        for version, is_off in [
            ("2026.22.10.0.01_160000", True),
            ("2024.18.7.0.11_160000", False),
            ("2027.1", False),
        ]:
            self.assertEqual(tools.legalize(old, f"--target=intel-cpu:{version}") == old, is_off)

    def test_text_in_and_out(self):
        self.command("bad.spv", "-o", "out.spvasm")
        self.assertRegex(self.read("out.spvasm"), rb"^; SPIR-V\n")
        self.assertNotIn(b"OpFNegate", self.read("out.spvasm"))
        self.command("out.spvasm", "-o", "again.spv", "--validate")
        self.assertEqual(
            (len(self.read("again.spv")), self.read("again.spv")[4:8]), (len(CURED), CURED[4:8])
        )
        self.write("text.spv", self.read("out.spvasm"))
        self.assertIn(b"assembly text", self.command("--check", "text.spv", status=2).stderr)

    def test_text_with_no_version_gets_the_lowest_that_is_valid(self):
        text = tools.disassemble(case("pointer-compare/pointer-compare").module()).replace(
            "; Version", ";"
        )
        self.assertEqual(tools.legalize(text.encode(), "--binary")[4:8], b"\0\4\1\0")

    def test_validate_blames_invalid_input_and_writes_nothing(self):
        self.write("invalid.spv", module("%r = OpIAdd %uint %x %f"))
        result = self.command("--validate", "invalid.spv", "-o", "out.spv", status=2)
        self.assertIn(b"the input did not validate", result.stderr)
        self.assertFalse((self.folder / "out.spv").exists())

    def test_run_keeps_other_layers_and_the_exit_status(self):
        show = ["sh", "-c", "echo $OPENCL_LAYERS; exit 7"]
        result = self.command(
            "run", "--", tools.COMMAND, "run", *show, status=7, env={"OPENCL_LAYERS": "other.so"}
        )
        self.assertRegex(result.stdout, rb"^/[^:]*/libspv-legalize-layer.so:other.so\n$")
        self.command("run", "--", "no such program", status=127)


class ManyFiles(InFolder):
    def test_a_folder_keeps_its_shape_and_one_bad_file_stops_nothing(self):
        self.write("broken.spv", BAD[:40])
        self.write("deep/more.spv", BAD)
        self.write("notes.txt", b"text")
        for _ in range(2):
            result = self.command(".", "-o", "out", "--report=json", status=2)
        files = {file["path"]: bool(file["error"]) for file in json.loads(result.stdout)["files"]}
        self.assertEqual(
            files,
            {
                "./bad.spv": False,
                "./broken.spv": True,
                "./deep/more.spv": False,
                "./good.spv": False,
            },
        )
        self.assertEqual(
            [self.read(f"out/{name}.spv") for name in ("bad", "good", "deep/more")], [CURED] * 3
        )

    def test_in_place_leaves_a_clean_file_alone(self):
        before = (self.folder / "good.spv").stat()
        self.command("--in-place", "bad.spv", "good.spv")
        self.assertEqual(
            (self.read("bad.spv"), (self.folder / "good.spv").stat().st_ino), (CURED, before.st_ino)
        )

    def test_no_output_overwrites_another_or_an_input(self):
        self.write("other/bad.spv", UNFIXABLE)
        self.command("bad.spv", "other/bad.spv", "-o", "out", status=2)
        self.assertEqual(self.read("out/bad.spv"), CURED)
        self.command("bad.spv", "other/bad.spv", "-o", "other", status=2)
        self.assertEqual(self.read("other/bad.spv"), UNFIXABLE)

    def test_a_folder_with_no_module_is_an_error(self):
        (self.folder / "empty").mkdir()
        self.command("--check", "empty", status=2)
