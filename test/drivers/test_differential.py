"""Seeded slices of the differential campaign, and checks of the campaign itself."""

import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from differential import summary
from differential.campaign import Plan, try_seeds
from differential.flow import interpreter, ir
from differential.flow.generate import Extra, generate
from differential.generators import MODERN_SEEDS, SPIRV_MIX_SEEDS, first_seed
from differential.kernels import DRIVERS, make_kernel, reduce
from differential.promises import check_seeds
from differential.sessions import Sessions
from differential.steps import Steps
from lab.cases import Case, case
from lab.drivers import CPU_DRIVERS
from lab.producers import PRODUCERS, SYCL_PRODUCER

from .needs import is_available, need, notice

CPU = "cpu-2026.2"
UNCURED = {900004: "rusticl-26.1"}


class Slices(unittest.TestCase):
    def assert_right(self, counts, drivers=DRIVERS):
        """`counts` says how many of each generator's first seeds to try."""
        need(*CPU_DRIVERS)
        seeds = [first_seed(name) + i for name, count in counts.items() for i in range(count)]
        plan = Plan(list(filter(is_available, drivers)))
        rows = [row for row in try_seeds(seeds, plan, 2, {}) if "after" in row]
        self.assertGreater(len(rows), 0.8 * len(seeds))
        for row in rows:
            with self.subTest(seed=row["seed"]):
                self.assertEqual(row["promise"], "")
                bad = {driver for driver, verdict in row["after"].items() if verdict != "ok"}
                if (driver := UNCURED.get(row["seed"])) in bad and row["before"][driver] != "ok":
                    notice(f"seed {row['seed']} has no cure on {driver}")
                    bad.remove(driver)
                self.assertEqual(bad, set(), row["after"])

    def test_opencl_c_is_right_after_us(self):
        need(*PRODUCERS)
        self.assert_right({"mixed": 40, "c-flow": 20})

    def test_spirv_is_right_after_us(self):
        self.assert_right(
            {"flow": 20, "atomics": 6, "sub-groups": 6, "odd-widths": 5, "spellings": 6}
        )

    def test_modern_spirv_is_right_after_us(self):
        need("spirv-tools")
        self.assert_right({"modern": 10})

    def test_sycl_is_right_after_us(self):
        need(SYCL_PRODUCER)
        self.assert_right({"sycl": 5})

    def test_output_is_valid_and_settled(self):
        need("spirv-tools")
        results = dict(check_seeds(range(SPIRV_MIX_SEEDS, SPIRV_MIX_SEEDS + 2000)))
        results |= check_seeds(range(MODERN_SEEDS, MODERN_SEEDS + 500))
        self.assertEqual(len(results), 2500)
        self.assertEqual({seed: found for seed, found in results.items() if found != []}, {})


class Reference(unittest.TestCase):
    def test_output_depends_on_neither_order_nor_sub_group_size(self):
        for extras in [Extra(0), *Extra]:
            for seed in range(100):
                _, program = generate(Steps(seed, frozenset()), extras)
                forward = interpreter.interpret(program)
                backward = interpreter.interpret(program, sub_group_size=32, order=-1)
                self.assertTrue(forward == backward, f"{extras}, seed {seed}")

    def test_refuses_a_barrier_that_only_some_reach(self):
        targets = [ir.Block("waits", [(None, ir.barrier())]), ir.Block("returns")]
        entry = ir.Block("entry", [], ir.built_in("LocalInvocationId") < 2, targets)
        with self.assertRaisesRegex(ValueError, "different barriers"):
            interpreter.interpret(ir.Program(4, 1, [ir.Function("k", [], entry)]))


class Campaign(unittest.TestCase):
    def setUp(self):
        self.kernel = make_kernel(first_seed("flow"))

    def test_a_failure_is_blamed_on_its_own_kernel(self):
        need(CPU)
        good, sessions = self.kernel, Sessions()
        self.addCleanup(sessions.close)
        crashing = case("aggregates/return-array-loop")
        trials = [
            (replace(good, launch=crashing.header["run"]), crashing.module(), "CRASH"),
            (replace(good, expected="0"), good.module, "WRONG"),
            (good, bytes(20), "REFUSED"),
        ]
        for kernel, module, verdict in trials:
            self.assertEqual(sessions.verdict(CPU, good, good.module), "ok")
            self.assertEqual(sessions.verdict(CPU, kernel, module), verdict)
        self.assertEqual(sessions.unconfirmed, [])

    def test_a_saved_seed_is_a_case(self):
        need(CPU)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "seed.spvasm")
            path.write_text(self.kernel.as_case())
            saved = Case(path)
            self.assertEqual(saved.verdict(CPU, saved.module()), "ok")

    def test_reduction_keeps_the_symptom(self):
        kernels = map(make_kernel, range(first_seed("flow"), first_seed("flow") + 100))
        large = next(kernel for kernel in kernels if "OpSwitch" in kernel.source)
        small = reduce(large, lambda kernel: "OpSwitch" in kernel.source)
        self.assertIn("OpSwitch", small.source)
        self.assertLess(len(small.module), len(large.module) / 2)

    def test_outcomes(self):
        for before, after, warnings, missing, expected in [
            ("CRASH", "ok", [], "", summary.RIGHT),
            ("ok", "WRONG", ["negation"], "", summary.WORSE),
            ("WRONG", "WRONG", ["negation"], "", summary.WARNED),
            ("WRONG", "WRONG", [], "", summary.SILENT),
            ("REFUSED", "REFUSED", [], "an extension", summary.MISSING),
        ]:
            facts = {"before": before, "after": after, "warnings": warnings, "missing": missing}
            row = {"origin": "spirv"} | {key: {CPU: value} for key, value in facts.items()}
            self.assertEqual(summary.outcome(row, CPU), expected)
