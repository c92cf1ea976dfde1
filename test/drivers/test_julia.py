import unittest

from lab import drivers, tools

from .needs import need


class Julia(unittest.TestCase):
    def divide(self, how):
        need("julia", "llvm-19", "cpu-2026.2")
        script = tools.ROOT / "test/drivers/complex_division.jl"
        command = [
            tools.LAB / "julia/bin/julia",
            "--startup-file=no",
            script,
            tools.LAB / "llvm-19/bin",
            how,
        ]
        library = {"SPV_LEGALIZE_LIBRARY": str(tools.BUILD / "lib/libspv-legalize.so")}
        return tools.run(command, env=drivers.environment("cpu-2026.2") | library)

    def test_complex_division_crashes_without_us(self):
        result = self.divide("plain")
        self.assertEqual(
            (result.stdout, drivers.failure(result)),
            (b"building\n", "CRASH"),
            result.stderr.decode(),
        )

    def test_complex_division_matches_julia_with_us(self):
        result = self.divide("legalized")
        self.assertIn(b"256 quotients match", result.stdout, result.stderr.decode())
