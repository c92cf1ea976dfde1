"""Times realistic kernels on the CPU drivers, before and after their target's rules."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from lab import drivers, tools
from lab.producers import compile_opencl

DRIVERS = ["cpu-2026.2", "pocl-7.1"]
PRODUCERS = ["llvm-19", "llvm-23"]
WORDS, REPEATS, ROUNDS = 1 << 22, 15, 3


@dataclass
class Timing:
    build: float
    run: float
    is_vectorized: bool


def time_kernel(driver: str, module: bytes, launch: str) -> Timing | None:
    result = drivers.run_kernel(driver, module, launch, "", WORDS, REPEATS)
    if result.returncode:
        return None
    log = result.stderr.decode()
    build, run = re.findall(r"build (\S+) s, run (\S+) s", log)[0]
    return Timing(float(build), float(run), "successfully vectorized" in log)


def compare(driver: str, source: str, producer: str) -> tuple[float, float, str]:
    """The ratios of run and build time, best of interleaved rounds, and a remark."""
    launch = re.findall(r"// run: (.*)", source)[0]
    before = compile_opencl(source, producer, "-O2")
    after = tools.legalize(before, f"--target={drivers.family(driver)}")
    if before == after:
        return 1, 1, "unchanged"
    remark = ""
    if not time_kernel(driver, before, launch):
        before, remark = compile_opencl(source, producer, "-O2", "-DPLAIN"), "against PLAIN"
    timings: tuple[list[Timing], list[Timing]] = ([], [])
    for _ in range(ROUNDS):
        for module, times in zip((before, after), timings, strict=True):
            timing = time_kernel(driver, module, launch)
            assert timing, f"{driver} fails"
            times.append(timing)
    old, new = timings
    if old[0].is_vectorized != new[0].is_vectorized:
        remark += " vectorized only " + ("before" if old[0].is_vectorized else "after")
    run = min(timing.run for timing in new) / min(timing.run for timing in old)
    build = min(timing.build for timing in new) / min(timing.build for timing in old)
    return run, build, remark.strip()


def main() -> None:
    if not all(map(tools.is_installed, DRIVERS + PRODUCERS)):
        print("SKIPPED: run tools/install-drivers first")
        sys.exit(77)
    print("| Driver | Kernel | Producer | Run time | Build time | |\n" + "|---" * 6 + "|")
    for driver in DRIVERS:
        rows = []
        for path in sorted(Path(__file__).with_name("kernels").glob("*.cl")):
            for producer in PRODUCERS:
                rows.append(compare(driver, path.read_text(), producer))
                print(f"| {driver} | {path.stem} | {producer} | %.2f | %.2f | %s |" % rows[-1])
        run, build = (geometric_mean(float(row[i]) for row in rows) for i in (0, 1))
        print(f"| {driver} | geometric mean | | {run:.2f} | {build:.2f} | |", flush=True)


if __name__ == "__main__":
    main()
