"""programs.py [PATTERN]: times real libraries under the layer, with no rule, the driver's and all.

Source programs go through the layer's front end in each case, so that only the rules differ.
"""

import json
import re
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from lab import drivers, tools

HERE = Path(__file__).parent
BUILT = tools.BUILD / "benchmark"
TARGETS = {"cpu-2026.2": "intel-cpu:2026.22.10.0.01", "pocl-7.1": "pocl:7.1"}
DRIVERS = list(TARGETS)
PYTHON = ["/usr/bin/python3", str(HERE / "workloads.py")]
ALGORITHMS = ["transform", "reduction", "scan", "complex"]
ROUNDS = 2


@dataclass
class Workload:
    name: str
    command: list[tools.Word]
    env: dict[str, str]
    drivers: list[str]


@dataclass
class Run:
    first: float
    best: float
    checksum: bytes


@dataclass
class Cost:
    run: float
    build: float
    rules: set[str]


def optimizing_clang() -> Path:
    """The front end's clang, but with LLVM's passes on."""
    clang = BUILT / "clang-19"
    words = 'for word; do shift; [ "$word" = -disable-llvm-passes ] || set -- "$@" "$word"; done'
    clang.write_text(f'#!/bin/sh\n{words}\nexec "{tools.LAB}/llvm-19/bin/clang-19" "$@"\n')
    clang.chmod(0o755)
    (BUILT / "llvm-spirv-19").unlink(missing_ok=True)
    (BUILT / "llvm-spirv-19").symlink_to(tools.LAB / "llvm-19/bin/llvm-spirv-19")
    return clang


def program(name: str, compiler: list[tools.Word], *libraries: str) -> Path:
    source, built = HERE / f"{name}.cpp", BUILT / name
    if not built.exists() or built.stat().st_mtime < source.stat().st_mtime:
        tools.output([*compiler, "-std=c++17", "-w", source, "-o", built, *libraries])
    return built


def all_workloads() -> list[Workload]:
    BUILT.mkdir(exist_ok=True)
    vkfft = program("vkfft", ["g++"], "-lOpenCL")
    sources: dict[str, list[tools.Word]] = {
        **{name: [*PYTHON, name] for name in tools.output(PYTHON).decode().splitlines()},
        "VkFFT 1024": [vkfft, "1024", "1", "256"],
        "VkFFT 1000": [vkfft, "1000", "1", "256"],
        "VkFFT 256x256": [vkfft, "256", "256", "4"],
    }
    clangs = {"-O0": tools.LAB / "llvm-19/bin/clang-19", "-O2": optimizing_clang()}
    found = [  # CPU 2026.2's own compiler refuses clFFT's source
        Workload(
            f"{name} {level}",
            command,
            {"SPV_LEGALIZE_CLANG": str(clang)},
            ["pocl-7.1"] if name.startswith("clFFT") else DRIVERS,
        )
        for name, command in sources.items()
        for level, clang in clangs.items()
    ]
    icpx: list[tools.Word] = [tools.LAB / "dpcpp/bin/icpx", "-fsycl", "-fp-model=precise", "-O2"]
    icpx += ["-fsycl-device-code-split=per_kernel"]
    sycl = program("sycl", icpx)
    runtime = {"LD_LIBRARY_PATH": str(tools.LAB / "dpcpp/lib")}
    return found + [
        Workload(f"SYCL {name}", [sycl, name], runtime, ["cpu-2026.2"]) for name in ALGORITHMS
    ]


def run(workload: Workload, driver: str, rules: set[str], dumps: str = "") -> Run | None:
    env = drivers.environment(driver) | workload.env
    env |= {"SPV_LEGALIZE_DISABLE": "all", "SPV_LEGALIZE_ENABLE": ",".join(rules)}
    env |= {"DPCPP_CPU_NUM_CUS": "1", "POCL_CPU_MAX_CU_COUNT": "1", "PYOPENCL_NO_CACHE": "1"}
    env |= {"SPV_LEGALIZE_SOURCE": "always", "SPV_LEGALIZE_DUMP": dumps}
    env |= {"LD_PRELOAD": str(tools.LAB / driver / "lib/libstdc++.so.6")}
    result = tools.run([tools.COMMAND, "run", "--", *workload.command], env=env, timeout=300)
    if result.returncode:
        return None
    first, best, checksum = result.stdout.split()[-3:]
    return Run(float(first), float(best), checksum)


def rules_that_fire(modules: list[Path], *options: str) -> set[str]:
    report = tools.run([tools.COMMAND, "--check", "--report=json", *options, *modules]).stdout
    files = json.loads(report)["files"]
    return {each["rule"] for file in files for each in file["findings"] if not each["left_because"]}


def measure(workload: Workload, driver: str) -> dict[str, Cost | str]:
    """By choice of rules: the cost, or why there is none to give."""
    with tempfile.TemporaryDirectory() as folder:
        runs = {"none": [run(workload, driver, set(), folder)]}
        modules = list(Path(folder).glob("*.before.spv"))
        if not modules:
            return dict.fromkeys(("own", "every"), "no SPIR-V")
        target = f"--target={TARGETS[driver]}"
        fired = {"own": rules_that_fire(modules, target), "every": rules_that_fire(modules)}
    changing = [rules for rules in fired if fired[rules]]
    for rules in [*changing, *["none", *changing] * (ROUNDS - 1)] if changing else []:
        runs.setdefault(rules, []).append(run(workload, driver, fired.get(rules, set())))

    def cost(rules: str) -> Cost | str:
        before, after = ([each for each in runs.get(key, []) if each] for key in ("none", rules))
        if not fired[rules]:
            return Cost(1, 1, set())
        if not after or not before:
            return "fails without us" if after else "FAILS" if before else "fails either way"
        if before[0].checksum != after[0].checksum:
            return "another result"
        time = min(each.best for each in after) / min(each.best for each in before)
        build = min(each.first for each in after) / min(each.first for each in before)
        return Cost(time, build, fired[rules])

    return {rules: cost(rules) for rules in fired}


def summarize(title: str, costs: list[Cost]) -> None:
    times = [cost.run for cost in costs]
    print(f"{title}: {len(costs)} timed, run time {geometric_mean(times):.2f}, at worst ", end="")
    print(f"{max(times):.2f}, build time {geometric_mean(cost.build for cost in costs):.2f}")
    for rule, count in Counter(rule for cost in costs for rule in cost.rules).most_common():
        times = [cost.run for cost in costs if rule in cost.rules]
        print(f"  {rule}: fires in {count}, {geometric_mean(times):.2f}, at worst {max(times):.2f}")


def main(pattern: str = "") -> None:
    if not all(map(tools.is_installed, [*DRIVERS, "llvm-19", "dpcpp"])):
        print("SKIPPED: run tools/install-packages benchmark and tools/install-drivers first")
        sys.exit(77)
    costs: dict[str, list[Cost]] = defaultdict(list)
    for workload in all_workloads():
        for driver in workload.drivers:
            if not re.search(pattern, f"{workload.name} {driver}"):
                continue
            print(f"{workload.name:26} {driver:11}", end="")
            for rules, cost in measure(workload, driver).items():
                if isinstance(cost, Cost):
                    costs[rules].append(cost)
                    cost = f"{cost.run:.2f} {' '.join(sorted(cost.rules))}"
                print(f" | {rules} {cost}", end="")
            print(flush=True)
    for rules, found in costs.items():
        summarize(f"{rules} rules", found)


if __name__ == "__main__":
    main(*sys.argv[1:])
