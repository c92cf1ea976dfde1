"""Each case is right after us on each driver, and its original still fails on its canary."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor

from lab import drivers, tools
from lab.cases import CASES

from .needs import for_each, need, notice

NEWEST = ["cpu-2026.2", "pocl-7.1", "rusticl-26.1", "igc-2"]

# rusticl has no collectives over the work-group, and fails on those two loops without us too.
UNCURED = {
    "rusticl": [
        "negation/group-reduce",
        "barrier-tail/two-entry-loop",
        "skipped-barrier/before-real-barrier",
    ]
}


def failures(check, cases):
    with ThreadPoolExecutor(2) as pool:
        verdicts = pool.map(check, cases)
    return {
        case.name: verdict for case, verdict in zip(cases, verdicts, strict=True) if verdict != "ok"
    }


def is_reported_incurable(case, driver):
    if driver not in drivers.OLDER_DRIVERS:
        return False
    command = [tools.COMMAND, f"--target={driver.replace('-', ':')}", "--report=json", "-"]
    findings = json.loads(tools.run(command, case.module()).stdout)["files"][0]["findings"]
    return any(each["rule"] == case.rule and each["left_because"] for each in findings)


def cases_for(driver):
    """The newest driver of a family gets all cases, and an older one those of the family's rules. A
    sampled one gets one for each of those rules. Each gets the cases that it is canary of."""
    uncured = UNCURED.get(drivers.family(driver), [])
    if uncured:
        notice(f"not run on {driver}, where there is no cure: {', '.join(uncured)}")
    cases = [case for case in CASES if case.name not in uncured]
    if driver in NEWEST:
        return cases
    is_needed = tools.listed_rules(f"--target={drivers.family(driver)}")
    return [
        case
        for case in cases
        if case.header.get("canary") == driver
        or (
            is_needed[case.rule]
            and ("probe" in case.header or driver not in drivers.SAMPLED_DRIVERS)
            and not is_reported_incurable(case, driver)
        )
    ]


def cured(driver):
    def verdict(case, is_on):
        module = case.module()
        outputs = {tools.legalize(module, f"--target={drivers.family(driver)}")}
        needs_target = not is_on[case.rule] or driver in case.header.get("targeted", "").split()
        if not needs_target and driver in NEWEST:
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
        is_on = tools.listed_rules()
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
        self.assertEqual(guarded, set(tools.listed_rules()))
