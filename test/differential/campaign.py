"""Tries seeds on drivers, and keeps a line of JSON for each."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from .features import missing_feature
from .generators import generator_of
from .kernels import broken_promise, make_kernel
from .sessions import Sessions

Row = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    drivers: list[str]
    rules: str = "alternate"
    always_before: bool = False


def read_rows(path: Path) -> dict[int, Row]:
    """The last row of each seed."""
    rows = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {row["seed"]: row for row in rows}


def try_seed(seed: int, plan: Plan, sessions: Sessions, earlier: Row) -> Row:
    """A driver is asked again only about a module that has changed since the `earlier` row."""
    row: Row = {"seed": seed, "generator": generator_of(seed).name}
    kernel = make_kernel(seed)
    if not kernel:
        return row
    known: dict[str, str] = dict(earlier.get("by_module", {}))

    def verdict(driver: str, module: bytes) -> str:
        key = f"{driver} {hashlib.sha256(module).hexdigest()[:16]}"
        if key not in known:
            known[key] = sessions.verdict(driver, kernel, module)
        return known[key]

    try:
        promise = broken_promise(kernel)
        legal = {driver: kernel.legalized(driver, plan.rules) for driver in plan.drivers}
    except RuntimeError as error:
        promise, legal = str(error), {}
    row |= {"origin": kernel.origin, "promise": promise, "by_module": known}
    row |= {"before": {}, "after": {}, "warnings": {}, "missing": {}}
    for driver, module in legal.items():
        after = row["after"][driver] = verdict(driver, module)
        if after != "ok" or plan.always_before:
            row["before"][driver] = verdict(driver, kernel.module)
        if after != "ok":
            row["warnings"][driver] = kernel.warnings(driver, plan.rules)
            if row["before"][driver] != "ok":
                row["missing"][driver] = missing_feature(driver, kernel)
    row["unconfirmed"], sessions.unconfirmed = sessions.unconfirmed, []
    return row


def try_seeds(
    seeds: Iterable[int], plan: Plan, jobs: int, earlier: dict[int, Row]
) -> Iterator[Row]:
    idle: SimpleQueue[Sessions] = SimpleQueue()
    for _ in range(jobs):
        idle.put(Sessions())

    def task(seed: int) -> Row:
        sessions = idle.get()
        try:
            return try_seed(seed, plan, sessions, earlier.get(seed, {}))
        finally:
            idle.put(sessions)

    try:
        with ThreadPoolExecutor(jobs) as pool:
            yield from pool.map(task, seeds)
    finally:
        while not idle.empty():
            idle.get().close()
