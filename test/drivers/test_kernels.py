"""OpenCL C as users write it, through every producer at -O0 and -O2, against the host's results."""

import re
import unittest

from differential.kernels import DRIVERS, Kernel, broken_promise, run_on_host
from lab import drivers, tools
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


class SmallerLastGroup(unittest.TestCase):
    def test_a_computed_id_is_the_real_one(self):
        need("llvm-19", "cpu-2026.2")
        source = """kernel void k(global uint *out, global const uint *in) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (in[get_group_id(0)] & 2) barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = get_global_id(0) + 1;
        }"""
        legal = tools.legalize(compile_opencl(source, "llvm-19", "-O2"))
        self.assertIn("GlobalOffset", tools.disassemble(legal))
        result = drivers.run_kernel("cpu-2026.2", legal, "bits 500 32", "-cl-std=CL2.0")
        self.assertEqual(list(memoryview(result.stdout).cast("I")[:501]), [*range(1, 501), 0])
