"""OpenCL C as users write it, through every producer at -O0 and -O2, against the host's results."""

import re
import unittest

from differential.kernels import DRIVERS, Kernel, broken_promise, run_on_host
from lab import tools
from lab.producers import PRODUCERS, compile_opencl

from .needs import for_each, is_available, need

FOLDER = tools.ROOT / "test/kernels"
PRELUDE = "#ifndef SHARED\n#define SHARED local\n#endif\n"


def right_everywhere(name):
    source = PRELUDE + (FOLDER / f"{name}.cl").read_text()
    rules = re.findall(r"// rules: (.*)", source)[0].split()

    def test(self):
        need(*PRODUCERS, *DRIVERS[:-1])
        expected, reports = run_on_host(source), b""
        for producer in PRODUCERS:
            for level in ("-O0", "-O2"):
                module = compile_opencl(source, producer, level)
                kernel = Kernel(0, producer, source, [], module, expected)
                self.assertEqual(broken_promise(kernel), "", f"{producer} {level}")
                reports += tools.run([tools.COMMAND, "--check", "-"], module).stdout
                for driver in filter(is_available, DRIVERS):
                    verdict = kernel.verdict(driver, kernel.legalized(driver))
                    self.assertEqual(verdict, "ok", f"{producer} {level} on {driver}")
        self.assertEqual([rule for rule in rules if f": {rule} in".encode() not in reports], [])

    return test


@for_each(sorted(path.stem for path in FOLDER.glob("*.cl")), right_everywhere)
class Kernels(unittest.TestCase):
    pass
