"""Each case is right after us on each driver, and its original still fails on its canary."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from lab import drivers, tools
from lab.cases import CASES

from .needs import for_each, need, notice


def failures(check, cases):
    with ThreadPoolExecutor(2) as pool:
        verdicts = pool.map(check, cases)
    return {
        case.name: verdict for case, verdict in zip(cases, verdicts, strict=True) if verdict != "ok"
    }


def listed_rules():
    """Whether each is on with no target."""
    lines = tools.output([tools.COMMAND, "--list-rules"]).decode().splitlines()
    return {line.split()[0]: line.split()[1] == "on" for line in lines}


def cases_for(driver):
    """All, or for a sampled driver one of each rule and those that it is canary of."""
    return [
        case
        for case in CASES
        if driver not in drivers.SAMPLED_DRIVERS
        or "probe" in case.header
        or case.header.get("canary") == driver
    ]


def cured(driver):
    def verdict(case, is_on):
        module = case.module()
        outputs = {tools.legalize(module, f"--target={drivers.family(driver)}")}
        needs_target = not is_on[case.rule] or driver in case.header.get("targeted", "").split()
        if not needs_target and driver not in drivers.SAMPLED_DRIVERS:
            outputs.add(tools.legalize(module))
        gpus = [case.header.get("gpu", "tgllp")]
        if (case.rule, driver) == ("int16-wrap", "igc-2"):
            gpus += ["dg2", "bmg"]
        found = {
            ("invalid" not in case.header and tools.invalidity(legal))
            or case.verdict(driver, legal, gpu)
            for legal in outputs
            for gpu in gpus
        }
        return " ".join(sorted(found))

    def test(self):
        need(driver, *(["llvm-19"] if driver in drivers.IGC_DRIVERS else []))
        is_on = listed_rules()
        self.assertEqual(failures(lambda case: verdict(case, is_on), cases_for(driver)), {})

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


@for_each(drivers.ALL_DRIVERS, cured)
class Cured(unittest.TestCase):
    maxDiff = None


@for_each(sorted({case.header["canary"] for case in CASES if "canary" in case.header}), canaries)
class Canaries(unittest.TestCase):
    def test_every_rule_has_one(self):
        guarded = {case.rule for case in CASES if "canary" in case.header}
        self.assertEqual(guarded, set(listed_rules()))
