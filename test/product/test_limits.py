"""Extreme modules are handled in linear time and memory, or refused with the cause."""

import resource
import struct
import tempfile
import unittest

from lab import tools

from . import extremes
from .folder import BAD

CAPPED = ["prlimit", f"--as={1 << 30}", "--cpu=10", tools.COMMAND, "--quiet"]


def processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Limits(unittest.TestCase):
    def assert_refused(self, module, cause, path="-"):
        result = tools.run([*CAPPED, path, "-o", "-"], module)
        self.assertEqual((result.returncode, result.stdout), (2, b""))
        self.assertIn(cause, result.stderr.decode())

    def seconds_for(self, module):
        """With memory and output in proportion to the module."""
        caps = ["prlimit", f"--as={(64 << 20) + 100 * len(module)}", "--cpu=10"]
        command = [*caps, tools.COMMAND, "--quiet", "--disable=non-semantic", "-", "-o", "-"]
        start = processor_time()
        legal = tools.output(command, module)
        self.assertTrue(legal != module and len(legal) < 16 * len(module))
        return processor_time() - start

    def test_handled(self):
        """Four times the size would take 16 times as long if anything were quadratic."""
        for name, make in extremes.HANDLED.items():
            with self.subTest(name):
                small, large = (self.seconds_for(make(n)) for n in (25000, 100000))
                self.assertLess(large, 8 * small + 0.3)

    def test_each_kernel_lists_only_what_it_uses(self):
        module = extremes.fast_math_kernels(4000)
        legal = tools.output([*CAPPED, "-", "-o", "-"], module)
        entries = [line for line in tools.disassemble(legal).splitlines() if "OpEntryPoint" in line]
        self.assertEqual({line.count("%") for line in entries}, {3})

    def test_id_bound(self):
        def with_bound(bound):
            return BAD[:12] + struct.pack("<I", bound) + BAD[16:]

        self.assert_refused(with_bound(2**32 - 1), "over the limit of 4194303")
        self.assert_refused(with_bound(4194303), "would pass the id bound limit")
        self.assertGreater(
            len(tools.output([*CAPPED, "-", "-o", "-"], with_bound(4000000))), len(BAD)
        )

    def test_size(self):
        self.assert_refused(b"", "size limit of 256 MiB", "/dev/zero")
        with tempfile.NamedTemporaryFile() as sparse:
            sparse.truncate(1 << 40)
            self.assert_refused(b"", "size limit of 256 MiB", sparse.name)

    def test_instruction_length(self):
        self.assert_refused(extremes.full_interface(), "OpEntryPoint of over 65535 words")

    def test_growth(self):
        self.assert_refused(extremes.explosive(), "growth limit")
