"""The differential campaign. From test/:

python3 -m differential run FIRST LAST RESULTS    adds a line of JSON for each seed
python3 -m differential table RESULTS             before and after, and the failures by kind
python3 -m differential reduce SEED DRIVER        prints a small kernel that still fails

Seeds from 100000 on give kernels that are nearly all control flow: OpenCL C, and from 200000 SPIR-V.
"""

import argparse
import hashlib
import json
import os
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from lab.drivers import CPU_DRIVERS

from .kernels import DRIVERS, broken_promise, make_kernel, reduce

Row = dict[str, Any]


def read_rows(path: Path) -> dict[int, Row]:
    """The last row of each seed."""
    rows = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {row["seed"]: row for row in rows}


def try_seed(seed: int, earlier: Row) -> Row:
    """A driver is asked again only about a module that has changed since the `earlier` row."""
    kernel = make_kernel(seed)
    if not kernel:
        return {"seed": seed}
    row: Row = {"seed": seed, "origin": kernel.origin, "promise": broken_promise(kernel)}
    row |= {"before": {}, "after": {}, "by_module": {}}
    known = dict(earlier.get("by_module", {}))
    for driver in DRIVERS:
        for when, module in (("before", kernel.module), ("after", kernel.legalized(driver))):
            key = f"{driver} {hashlib.sha256(module).hexdigest()[:16]}"
            known[key] = known.get(key) or kernel.verdict(driver, module)
            row[when][driver] = row["by_module"][key] = known[key]
    return row


def blame(row: Row, driver: str) -> str:
    if row["before"][driver] == "ok":
        return "made worse"
    everywhere = [row[when][cpu] for when in ("before", "after") for cpu in CPU_DRIVERS]
    return (
        "producer" if "ok" not in everywhere and row["origin"] != "spirv" else "driver bug missed"
    )


def print_table(rows: list[Row]) -> None:
    built = [row for row in rows if "after" in row]
    print(f"{len(built)} kernels; producers refused {len(rows) - len(built)} more\n")
    print(
        "| Driver | Bad before | Bad after | Made worse | Producer's | Missed |\n"
        + "|---" * 6
        + "|"
    )
    seeds = defaultdict(list)
    for driver in DRIVERS:
        failing = [row for row in built if row["after"][driver] != "ok"]
        kinds = Counter(blame(row, driver) for row in failing)
        before = sum(row["before"][driver] != "ok" for row in built)
        counts = [kinds[kind] for kind in ("made worse", "producer", "driver bug missed")]
        print("|", " | ".join(map(str, [driver, before, len(failing), *counts])), "|")
        for row in failing:
            seeds[blame(row, driver), driver, row["after"][driver], row["origin"]].append(
                row["seed"]
            )
    print()
    for kind, numbers in sorted(seeds.items()):
        print(f"{', '.join(kind)}:", *numbers)
    for row in built:
        if row["promise"]:
            print(f"broken promise, seed {row['seed']}: {row['promise']}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    run, table, reducer = (commands.add_parser(name) for name in ("run", "table", "reduce"))
    run.add_argument("first", type=int)
    run.add_argument("last", type=int)
    run.add_argument("results", type=Path)
    run.add_argument("--jobs", type=int, default=os.cpu_count())
    table.add_argument("results", type=Path)
    reducer.add_argument("seed", type=int)
    reducer.add_argument("driver", choices=DRIVERS)
    args = parser.parse_args()

    if args.command == "reduce":
        kernel = make_kernel(args.seed)
        print(reduce(kernel, args.driver).source if kernel else "the producer refuses this seed")
        return
    if args.command == "run":
        earlier, seeds = read_rows(args.results), range(args.first, args.last + 1)
        with ThreadPoolExecutor(args.jobs) as pool, args.results.open("a") as results:
            for row in pool.map(lambda seed: try_seed(seed, earlier.get(seed, {})), seeds):
                print(json.dumps(row), file=results, flush=True)
    print_table([row for _, row in sorted(read_rows(args.results).items())])


if __name__ == "__main__":
    main()
