"""A seeded slice of the differential campaign."""

import unittest

from differential.generators import first_seed
from differential.kernels import DRIVERS, broken_promise, make_kernel
from lab.producers import PRODUCERS

from .needs import is_available, need


class Slice(unittest.TestCase):
    def test_right_after_us(self):
        need(*PRODUCERS, *DRIVERS[:-1])
        seeds = [*range(40), *range(first_seed("c-flow"), first_seed("c-flow") + 20)]
        kernels = [kernel for kernel in map(make_kernel, seeds) if kernel]
        self.assertGreater(len(kernels), 50)
        for kernel in kernels:
            with self.subTest(seed=kernel.seed):
                self.assertEqual(broken_promise(kernel), "")
                for driver in filter(is_available, DRIVERS):
                    self.assertEqual(kernel.verdict(driver, kernel.legalized(driver)), "ok", driver)
