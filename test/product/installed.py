"""What the tests of installed copies have in common."""

import os
import tempfile
import unittest
from pathlib import Path

from drivers.needs import need
from lab import drivers, tools

from .folder import BAD, BAD_CASE, CURED

EXAMPLES = tools.ROOT / "docs/examples"
PACKAGES = tools.ROOT / "tools/packages"
QUICK = ["-Doptimization=0", "-Dwerror=true"]
CORE_ONLY = ["-Dopencl=disabled", "-Dlevel-zero=disabled", "-Dspirv-tools=disabled"]


def build(source, folder, *options, env=None):
    tools.output(["meson", "setup", folder, source, *options], env=env)
    tools.output(["meson", "compile", "-C", folder], env=env)


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        os.environ.pop("LD_LIBRARY_PATH", None)  # meson points it at our own build
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()

    def assert_cures(self, *command, env=None):
        self.assertEqual(tools.output(command, BAD, env=env), CURED)

    def assert_layer_cures_on_a_driver(self, command):
        need("cpu-2026.2")
        (self.root / "k.spv").write_bytes(BAD)
        program = [tools.BUILD / "test/run-kernel", self.root / "k.spv", BAD_CASE.header["run"]]
        verdicts = [
            drivers.verdict(
                tools.run([*prefix, *program], env=drivers.environment("cpu-2026.2")),
                BAD_CASE.header["expect"],
            )
            for prefix in ([], [command, "run"])
        ]
        self.assertEqual(verdicts, ["WRONG", "ok"])

    def assert_library_cures(self, includes, libraries):
        program = self.root / "filter"
        flags = [f"-I{includes}", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lspv-legalize"]
        tools.output(["cc", EXAMPLES / "filter.c", *flags, "-o", program])
        self.assert_cures(program)
