"""What a test does when something that it needs is not installed."""

import os
import sys
import unittest

from lab import drivers, producers, tools

PYOPENCL_PYTHON = ["/usr/bin/python3", "-c"]


def is_available(name):
    if name in producers.PRODUCERS:
        return producers.has_producer(name)
    if name in drivers.ALL_DRIVERS:
        return drivers.has_driver(name)
    return tools.is_installed(name)


def require(condition, what):
    """A skip, but in CI a failure."""
    if not condition and os.environ.get("CI"):
        raise AssertionError(f"{what} is not installed")
    if not condition:
        raise unittest.SkipTest(f"{what} is not installed")


def need(*names):
    for name in names:
        if name in drivers.MOVING_DRIVERS and not is_available(name):
            raise unittest.SkipTest(f"{name} is not installed")
        require(is_available(name), name)


def pyopencl_environment(driver):
    require(not tools.run([*PYOPENCL_PYTHON, "import pyopencl"]).returncode, "python3-pyopencl")
    newer_runtime = str(tools.LAB / driver / "lib/libstdc++.so.6")
    return drivers.environment(driver) | {"PYOPENCL_NO_CACHE": "1", "LD_PRELOAD": newer_runtime}


def notice(text):
    print(f"NOTICE: {text}", file=sys.stderr)


def for_each(names, make_test):
    """A class decorator that adds `make_test(name)` as a test for each name."""

    def add_tests(cls):
        for name in names:
            setattr(cls, "test_" + name.replace(".", "_"), make_test(name))
        return cls

    return add_tests
