"""A seeded slice of the differential campaign."""

import unittest

from differential.kernels import CONTROL_FLOW_SEEDS, DRIVERS, broken_promise, make_kernel
from lab.producers import PRODUCERS

from .needs import is_available, need


class Slice(unittest.TestCase):
    def test_right_after_us(self):
        need(*PRODUCERS, *DRIVERS[:-1])
        seeds = [*range(40), *range(CONTROL_FLOW_SEEDS, CONTROL_FLOW_SEEDS + 20)]
        kernels = [kernel for kernel in map(make_kernel, seeds) if kernel]
        self.assertGreater(len(kernels), 50)
        for kernel in kernels:
            with self.subTest(seed=kernel.seed):
                self.assertEqual(broken_promise(kernel), "")
                for driver in filter(is_available, DRIVERS):
                    self.assertEqual(kernel.verdict(driver, kernel.legalized(driver)), "ok", driver)
