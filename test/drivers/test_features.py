"""The lowered features give the host's results on real drivers.

With SPVL_EVERY_WIDTH=1 it takes every integer width and every driver.
"""

import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from features import floats, integers, pointers
from lab import drivers, tools
from rules.shapes import findings, legalize

from .needs import for_each, need

IS_THOROUGH = bool(os.environ.get("SPVL_EVERY_WIDTH"))
DRIVERS = ["cpu-2024.2", "pocl-7.1", "rusticl-26.1", "igc-2"]

# What fails for reasons of the driver's own, with no rule involved.
BEYOND = {"rusticl": {"fma", "half", "generic-atomics"}}


@cache
def modules():
    sheets = [*integers.sheets(IS_THOROUGH), *floats.sheets(), *pointers.sheets()]
    return [(sheet, sheet.module()) for sheet in sheets]


def mistakes(driver, sheet, module):
    target = f"--target={drivers.family(driver)}"
    legal = legalize(module, target)
    if problem := tools.invalidity(legal) or findings(legal, target):
        return [problem]
    if driver in drivers.IGC_DRIVERS:
        with tempfile.TemporaryDirectory() as folder:
            result = drivers.compile_for_gpu(
                driver, legal, Path(folder), "pvc"
            )  # which has doubles
        return [drivers.failure(result)] if result.returncode else []
    result = drivers.run_kernel(driver, legal, sheet.launch, timeout=120)
    return [drivers.failure(result)] if result.returncode else sheet.mistakes(result.stdout)


def lowered(driver):
    def test(self):
        need(driver, "spirv-tools")
        beyond = BEYOND.get(drivers.family(driver), ())
        chosen = [pair for pair in modules() if pair[0].name not in beyond]
        with ThreadPoolExecutor(2) as pool:
            found = pool.map(lambda pair: (pair[0].name, mistakes(driver, *pair)), chosen)
        self.assertEqual({name: lines for name, lines in found if lines}, {})

    return test


@for_each(drivers.ALL_DRIVERS if IS_THOROUGH else DRIVERS, lowered)
class Lowered(unittest.TestCase):
    maxDiff = None
