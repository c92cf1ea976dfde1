"""Each case is right after us on each driver, and its original still fails on its canary."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from lab import drivers, tools
from lab.cases import CASES

from .needs import for_each, need, notice

DRIVERS = drivers.CPU_DRIVERS + drivers.IGC_DRIVERS


def failures(check, cases):
    with ThreadPoolExecutor(2) as pool:
        verdicts = pool.map(check, cases)
    return {
        case.name: verdict for case, verdict in zip(cases, verdicts, strict=True) if verdict != "ok"
    }


def cured(driver):
    def verdict(case):
        module = case.module()
        outputs = {
            tools.legalize(module),
            tools.legalize(module, f"--target={drivers.family(driver)}"),
        }
        gpus = [case.header.get("gpu", "tgllp")]
        if (case.rule, driver) == ("int16-wrap", "igc-2"):
            gpus += ["dg2", "bmg"]
        found = {
            tools.invalidity(legal) or case.verdict(driver, legal, gpu)
            for legal in outputs
            for gpu in gpus
        }
        return " ".join(sorted(found))

    def test(self):
        need(driver, *(["llvm-19"] if driver in drivers.IGC_DRIVERS else []))
        self.assertEqual(failures(verdict, CASES), {})

    return test


def canaries(driver):
    cases = [case for case in CASES if case.header.get("canary") == driver]

    def test(self):
        need(driver, *(["llvm-19"] if driver in drivers.IGC_DRIVERS else []))
        failing = failures(lambda case: case.verdict(driver, case.module()), cases)
        healed = [case.name for case in cases if case.name not in failing]
        if driver in drivers.MOVING_DRIVERS and healed:
            notice(f"{driver} no longer fails on {', '.join(healed)}")
        else:
            self.assertEqual(healed, [])

    return test


@for_each(DRIVERS, cured)
class Cured(unittest.TestCase):
    maxDiff = None


@for_each(sorted({case.header["canary"] for case in CASES if "canary" in case.header}), canaries)
class Canaries(unittest.TestCase):
    def test_every_rule_has_one(self):
        rules = {
            line.split()[0]
            for line in tools.output([tools.COMMAND, "--list-rules"]).decode().splitlines()
        }
        self.assertEqual({case.rule for case in CASES if "canary" in case.header}, rules)
