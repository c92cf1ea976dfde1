"""The differential campaign. Run it from test/; $SPVL_BUILD names the build to test."""

import argparse
import json
import os
import sys
from collections import Counter
from pathlib import Path

from lab import drivers
from lab.producers import PRODUCERS, SYCL_PRODUCER, has_producer

from .campaign import Plan, read_rows, try_seeds
from .generators import (
    FULL_MIX_SEEDS,
    GENERATORS,
    MODERN_SEEDS,
    SPIRV_MIX_SEEDS,
    first_seed,
    generator_of,
)
from .kernels import DRIVERS, RULE_CHOICES, Kernel, make_kernel, reduce
from .promises import Checker, check_seeds
from .sessions import Sessions
from .summary import has_failed, print_summary


def installed_driver(name: str) -> str:
    if name not in drivers.ALL_DRIVERS:
        raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(drivers.ALL_DRIVERS)}")
    if not drivers.has_driver(name):
        raise argparse.ArgumentTypeError(f"{name} is not installed; see tools/install-drivers")
    return name


def seeds_of(args: argparse.Namespace) -> range:
    seeds = range(args.first, args.last + 1)
    if any(generator_of(seed).needs_producer for seed in seeds[:1000]):
        for name in [*PRODUCERS, SYCL_PRODUCER]:
            if not has_producer(name):
                print(f"SKIPPED: the seeds for {name}, which is not installed", file=sys.stderr)
    return seeds


def kernel_of(seed: int) -> Kernel:
    return make_kernel(seed) or sys.exit("the producer refuses this seed, or is not installed")


def run(args: argparse.Namespace) -> bool:
    """add a line of JSON for each seed to RESULTS, then print the table"""
    plan, earlier = Plan(args.drivers, args.rules, args.before), read_rows(args.results)
    with args.results.open("a") as results:
        for row in try_seeds(seeds_of(args), plan, args.jobs, earlier):
            print(json.dumps(row), file=results, flush=True)
    return table(args)


def table(args: argparse.Namespace) -> bool:
    """count the outcomes; exit 1 if a kernel is made worse, or stays bad with no warning"""
    rows = [row for _, row in sorted(read_rows(args.results).items())]
    print_summary(rows)
    return not any(map(has_failed, rows))


def promises(args: argparse.Namespace) -> bool:
    """check, with no driver, that each output is valid and that a second run keeps it"""
    counts: Counter[str] = Counter()
    for seed, problems in check_seeds(seeds_of(args)):
        counts["skipped" if problems is None else "broken" if problems else "kept"] += 1
        for problem in problems or []:
            print(f"{seed} ({generator_of(seed).name}): {problem}", flush=True)
    print(", ".join(f"{counts[name]} {name}" for name in ("kept", "broken", "skipped")))
    return not counts["broken"]


def save(args: argparse.Namespace) -> bool:
    """write a seed's module in the form of test/cases"""
    args.case.write_text(kernel_of(args.seed).as_case())
    return True


def reduce_seed(args: argparse.Namespace) -> bool:
    """print a small kernel that fares the same on DRIVER, or else breaks the same promises"""
    sessions = Sessions()

    def on_driver(kernel: Kernel) -> tuple[str, bool] | None:
        after = sessions.verdict(args.driver, kernel, kernel.legalized(args.driver, args.rules))
        if after == "ok" and not args.before:
            return None
        is_right_before = sessions.verdict(args.driver, kernel, kernel.module) == "ok"
        return None if is_right_before and after == "ok" else (after, is_right_before)

    def broken_promises(kernel: Kernel) -> list[list[str]]:
        is_valid = not checker.spirv_tools.invalidity(kernel.module)
        return [text.split(": ")[:2] for text in checker.check_module(kernel.module, is_valid)]

    checker, kernel = Checker(), kernel_of(args.seed)
    symptom = on_driver if args.driver else broken_promises
    try:
        if not symptom(kernel):
            sys.exit("this seed does not fail")
        kernel = reduce(kernel, symptom)
    finally:
        sessions.close()
    print(kernel.as_case() if kernel.origin == "spirv" else kernel.source, end="")
    if args.case:
        args.case.write_text(kernel.as_case())
    return True


def make_parser() -> argparse.ArgumentParser:
    ranges = [(first_seed(generator.name), generator.name) for generator in GENERATORS]
    ranges += [(SPIRV_MIX_SEEDS, "all that need no producer"), (FULL_MIX_SEEDS, "all of those")]
    ranges += [(MODERN_SEEDS, "modern")]
    parser = argparse.ArgumentParser(
        prog="python3 -m differential",
        description=__doc__,
        epilog="generators, by first seed:\n" + "\n".join(f"{s:9} {name}" for s, name in ranges),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    subparsers, commands = parser.add_subparsers(required=True), {}
    for action in (run, table, promises, save, reduce_seed):
        name = action.__name__.removesuffix("_seed")
        commands[name] = subparsers.add_parser(name, help=action.__doc__)
        commands[name].set_defaults(action=action)

    for name in ("run", "promises"):
        commands[name].add_argument("first", type=int)
        commands[name].add_argument("last", type=int)
    for name in ("run", "table"):
        commands[name].add_argument("results", type=Path)
    for name in ("save", "reduce"):
        commands[name].add_argument("seed", type=int)
    for name in ("run", "reduce"):
        commands[name].add_argument(
            "--rules",
            choices=RULE_CHOICES,
            default="alternate",
            help="every rule, the driver's own, or by default each for half of the seeds",
        )
        commands[name].add_argument(
            "--before", action="store_true", help="try the original even if the rewrite is right"
        )
    commands["run"].add_argument("--jobs", type=int, default=os.cpu_count())
    commands["run"].add_argument(
        "--drivers",
        type=lambda names: [installed_driver(name) for name in names.split(",")],
        default=",".join(DRIVERS),
        help="default: %(default)s",
    )
    commands["save"].add_argument("case", type=Path)
    commands["reduce"].add_argument("driver", nargs="?", type=installed_driver)
    commands["reduce"].add_argument("--case", type=Path, help="also save it there")
    return parser


if __name__ == "__main__":
    arguments = make_parser().parse_args()
    sys.exit(0 if arguments.action(arguments) else 1)
