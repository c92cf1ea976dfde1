"""Runs a suite without us, under `run`, and with every program forced through its twin.

Needs Debian's piglit, clblast-tests, python-pyopencl-doc, python3-pytest and python3-mako, and a
build folder in which the tests have run. Exits 1 if a test is lost, or a campaign's kernel is wrong.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field

from lab import drivers, tools

from .suites import SUITES, Job

MODES = {"plain": "", "default": "1", "forced": "always"}


@dataclass
class Tally:
    passed: int = 0
    lost: int = 0
    seconds: float = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    rules: Counter[str] = field(default_factory=Counter)


def run_job(job: Job, driver: str, mode: str, timeout: float) -> tools.Result:
    """With no cache of any kind, so that each program is built."""
    prefix: list[tools.Word] = [tools.COMMAND, "run", "--"] if mode != "plain" else []
    with tempfile.TemporaryDirectory() as folder:
        env = drivers.environment(driver) | {
            "LD_PRELOAD": str(tools.LAB / driver / "lib/libstdc++.so.6"),
            "OPENCL_LAYERS": str(tools.BUILD / "test/libtimer-layer.so"),
            "PYOPENCL_NO_CACHE": "1",
            "SPV_LEGALIZE_LOG": "1",
            "SPV_LEGALIZE_SOURCE": MODES[mode],
            "XDG_CACHE_HOME": folder,
        }
        return tools.run([*prefix, *job.command], cwd=job.cwd, env=env, timeout=timeout)


def count(tally: Tally, result: tools.Result, title: str) -> None:
    said = result.stderr.decode(errors="replace")
    tally.seconds += sum(map(float, re.findall(r"timer-layer: ([\d.]+)", said)))
    for line in re.findall(r"spv-legalize: source \w+: (?!warning)(.*); driver:", said):
        tally.outcomes[re.split("[:,]", line)[0]] += 1
        tally.rules.update(line.partition("and rewrote")[2].split())
        if line.startswith("not protected"):
            print(f"{title}: {line}")


def parse_sample(text: str) -> slice:
    return slice(*(int(part) if part else None for part in text.split(":")))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m outside", description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("driver", choices=drivers.CPU_DRIVERS)
    parser.add_argument("--sample", type=parse_sample, default="::", help="START:STOP:STEP")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--timeout", type=float, default=3600, help="in seconds, for a process")
    arguments = parser.parse_args()
    must_all_pass = arguments.suite == "campaign"

    tallies = {mode: Tally() for mode in arguments.modes}
    jobs = 0
    for job in SUITES[arguments.suite](arguments.sample):
        jobs += 1
        wanted = {"right"} if must_all_pass else set()
        for mode, tally in tallies.items():
            result = run_job(job, arguments.driver, mode, arguments.timeout)
            passed = job.passed(result)
            count(tally, result, f"{job.name}, {mode}")
            tally.passed += len(passed)
            if mode == "plain":
                wanted |= passed
            elif lost := sorted(wanted - passed):
                tally.lost += len(lost)
                print(f"{job.name}, {mode}: LOST {len(lost)}, exit {result.returncode}: {lost[0]}")
        sys.stdout.flush()

    print(f"{arguments.suite} on {arguments.driver}: {jobs} processes")
    for mode, tally in tallies.items():
        print(
            f"{mode}: {tally.passed} passed, {tally.lost} lost, {tally.seconds:.1f} s in builds,",
            dict(tally.outcomes),
        )
        if tally.rules:
            print(f"{mode}: programs by rule:", dict(tally.rules.most_common()))
    return any(tally.lost or not tally.passed for tally in tallies.values())


sys.exit(main())
