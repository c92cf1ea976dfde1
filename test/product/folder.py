"""A test with a scratch folder that holds a module with a bug and one without."""

import tempfile
import unittest
from pathlib import Path

from lab import tools
from lab.cases import case
from rules.shapes import module

BAD_CASE = case("negation/id-read-twice")
BAD = BAD_CASE.module()
CURED = tools.legalize(BAD)
UNFIXABLE = module("", head="OpCapability DotProduct", version="1.6")
UNLINKABLE = module(
    "%copy = OpFunctionCall %void %missing %out\nOpCopyMemory %out %own",
    functions="""%missing = OpFunction %void None %fn_void__global_uint
        %p = OpFunctionParameter %global_uint
        OpFunctionEnd""",
    notes='OpDecorate %missing LinkageAttributes "nowhere_defined" Import',
)


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("bad.spv", BAD)
        self.write("good.spv", CURED)

    def write(self, name, data):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(data)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def command(self, *arguments, status=0, **settings):
        result = tools.run([tools.COMMAND, *arguments], cwd=self.folder, **settings)
        self.assertEqual(result.returncode, status, result.stderr.decode(errors="replace"))
        return result
