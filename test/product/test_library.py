"""The library as a guest in a process: programs/api_test.c on every kind of module."""

import tempfile
import unittest
from pathlib import Path

from differential import spirv
from differential.steps import Steps
from lab import tools
from lab.cases import CASES

from . import extremes


class Library(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        modules = [case.module() for case in CASES]
        modules += [
            tools.assemble(spirv.generate(Steps(seed, frozenset()))[0]) for seed in range(4)
        ]
        deep = [make(2000) for make in extremes.HANDLED.values()]
        for number, module in enumerate(modules + deep):
            (folder / f"{number:03}").write_bytes(module)
        cls.all = sorted(folder.iterdir())
        cls.modules = cls.all[: len(modules)]

    def check(self, program, *arguments):
        # ThreadSanitizer cannot cope with the address randomization of newer kernels.
        result = tools.run(
            ["setarch", "-R", tools.BUILD / "test" / program, *arguments], timeout=600
        )
        self.assertEqual(result.returncode, 0, result.stderr.decode()[-3000:])

    def test_each_allocation_can_fail(self):
        self.check("api-test-asan", "allocations", *self.modules)
        self.check("api-test", "allocations", *self.modules)

    def test_eight_threads(self):
        self.check("api-test-tsan", "threads", *self.modules)

    def test_a_small_stack(self):
        self.check("api-test", "threads", *self.all)

    def test_unaligned_bytes(self):
        self.check("api-test-asan", "unaligned", *self.modules[:5])

    def test_bad_arguments(self):
        self.check("api-test-asan", "arguments", self.modules[0])

    def test_devices_and_cache_keys(self):
        self.check("api-test-asan", "devices", self.modules[0])

    def test_a_pocl_gpu_gets_igcs_rules(self):
        self.check("api-test-asan", "pocl-gpu", self.modules[0])

    def test_a_device_is_spared_what_it_has(self):
        self.check("api-test-asan", "extensions", self.modules[0])

    def test_only_a_target_switches_on_a_rule_that_loses_something(self):
        self.check("api-test-asan", "losses", self.modules[0])

    def test_an_unknown_rule_is_answered_with_every_rule(self):
        self.check("api-test-asan", "unknown-rule", self.modules[0])

    def test_the_fuzzers_checks_and_past_findings(self):
        self.check("replay", *self.modules, *(tools.ROOT / "test/fuzz/regressions").iterdir())
