"""OpenCL C as users write it, through every producer at -O0 and -O2, against the host's results."""

import re
import unittest

from differential.host import run_on_host
from differential.kernels import DRIVERS, Kernel, broken_promise
from lab import drivers, tools
from lab.producers import PRODUCERS, compile_opencl

from .needs import PYOPENCL_PYTHON, for_each, is_available, need, pyopencl_environment

FOLDER = tools.ROOT / "test/kernels"
PRELUDE = "#ifndef SHARED\n#define SHARED local\n#endif\n"


def right_everywhere(name):
    source = PRELUDE + (FOLDER / f"{name}.cl").read_text()
    rules = re.findall(r"// rules: (.*)", source)[0].split()

    def test(self):
        need(*PRODUCERS, *drivers.CPU_DRIVERS)
        expected, reports = run_on_host(source), b""
        for producer in PRODUCERS:
            for level in ("-O0", "-O2"):
                module = compile_opencl(source, producer, level)
                kernel = Kernel(0, producer, source, [], module, expected)
                self.assertEqual(broken_promise(kernel), "", f"{producer} {level}")
                reports += tools.run([tools.COMMAND, "--report=json", "-"], module).stdout
                for driver in filter(is_available, DRIVERS):
                    verdict = kernel.verdict(driver, kernel.legalized(driver))
                    self.assertEqual(verdict, "ok", f"{producer} {level} on {driver}")
        self.assertEqual([rule for rule in rules if f'"{rule}"'.encode() not in reports], [])

    return test


@for_each(sorted(path.stem for path in FOLDER.glob("*.cl")), right_everywhere)
class Kernels(unittest.TestCase):
    pass


IN_THREE_DIMENSIONS = """
import sys, numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
out = numpy.zeros(8 * 6 * 4, numpy.uint32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for data in (out, out + 2)]
kernel = cl.Program(context, sys.stdin.buffer.read()).build().k
kernel(queue, (8, 6, 4), (4, 2, 2), *buffers, global_offset=(10, 20, 30))
cl.enqueue_copy(queue, out, buffers[0])
print(*out)
"""


class ComputedIds(unittest.TestCase):
    def test_in_three_dimensions_with_an_offset(self):
        need("llvm-19", "pocl-7.1")
        source = """kernel void k(global uint *out, global const uint *in) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (in[get_group_id(0)] & 2) barrier(CLK_LOCAL_MEM_FENCE);
            size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
            out[((z - 30) * 48 + (y - 20) * 8 + x - 10) % 192] = z * 10000 + y * 100 + x;
        }"""
        legal = tools.legalize(compile_opencl(source, "llvm-19", "-O2"), "--target=pocl")
        self.assertIn("GlobalOffset", tools.disassemble(legal))
        ids = tools.output(
            [*PYOPENCL_PYTHON, IN_THREE_DIMENSIONS], legal, env=pyopencl_environment("pocl-7.1")
        )
        expected = [
            f"{z}{y}{x}" for z in range(30, 34) for y in range(20, 26) for x in range(10, 18)
        ]
        self.assertEqual(ids.decode().split(), expected)

    def test_a_smaller_last_group(self):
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
