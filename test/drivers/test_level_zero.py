"""The Level Zero wrapper, through the real loader, to a test driver that calls ocloc."""

import tempfile
import unittest
from pathlib import Path

from lab import tools
from lab.cases import case

from .needs import need, require

CLIENT = tools.BUILD / "test/level-zero-client"
MODULES = [case(name).module() for name in ("wide-arithmetic/carry-loop", "version/version-1-6")]


class LevelZero(unittest.TestCase):
    def create(self, how, modules, **env):
        """The exit status, and what the driver was given."""
        need("igc-12504")
        require(CLIENT.exists(), "libze-dev")
        env["ZE_ENABLE_ALT_DRIVERS"] = str(tools.BUILD / "test/liblevel-zero-driver.so")
        with tempfile.TemporaryDirectory() as folder:
            for number, module in enumerate(modules):
                Path(folder, str(number)).write_bytes(module)
            result = tools.run([CLIENT, how, *range(len(modules))], cwd=Path(folder), env=env)
        lines = result.stdout.decode().splitlines()
        return result.returncode, [line for line in lines if line.startswith(("spirv ", "native "))]

    def given(self, modules):
        return [f"spirv {len(module)} -flag 7=42" for module in modules]

    def test_one_module_and_several(self):
        for modules in (MODULES[:1], MODULES):
            legal = [tools.legalize(module, "--target=intel-gpu") for module in modules]
            self.assertEqual(self.create("plain", modules), (3, self.given(modules)))
            self.assertEqual(self.create("wrapper", modules), (0, self.given(legal)))

    def test_native_binaries_pass_through(self):
        self.assertEqual(self.create("native", MODULES[:1]), (0, [f"native {len(MODULES[0])}"]))

    def test_unreadable_modules_and_unknown_devices_get_the_original(self):
        self.assertEqual(self.create("wrapper", [b"junk" * 9]), (3, self.given([b"junk" * 9])))
        self.assertEqual(
            self.create("wrapper", MODULES[:1], TEST_VENDOR_ID="0x10de"),
            (3, self.given(MODULES[:1])),
        )
