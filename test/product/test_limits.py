"""Extreme modules are handled, or refused with the cause, in 1 GiB and 10 seconds of processor time."""

import struct
import tempfile
import unittest

from lab import tools

from . import extremes
from .folder import BAD

CAPPED = ["prlimit", f"--as={1 << 30}", "--cpu=10", tools.COMMAND, "--quiet"]


class Limits(unittest.TestCase):
    def assert_refused(self, module, cause, path="-"):
        result = tools.run([*CAPPED, path, "-o", "-"], module)
        self.assertEqual((result.returncode, result.stdout), (2, b""))
        self.assertIn(cause, result.stderr.decode())

    def test_handled(self):
        for name, make in extremes.HANDLED.items():
            with self.subTest(name):
                module = make(100000)
                legal = tools.output([*CAPPED, "--disable=non-semantic", "-", "-o", "-"], module)
                self.assertTrue(legal != module and len(legal) < 16 * len(module))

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
