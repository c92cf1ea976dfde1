"""What the rows of a campaign add up to."""

from collections import Counter, defaultdict

from lab.drivers import IGC_DRIVERS

from .campaign import Row

RIGHT, WORSE, SILENT, WARNED = "right", "made worse", "bad, no warning", "bad, warned"
MISSING, PRODUCER = "missing feature", "producer's fault"
OUTCOMES = [RIGHT, WORSE, SILENT, WARNED, MISSING, PRODUCER]


def outcome(row: Row, driver: str) -> str:
    if row["after"][driver] == "ok":
        return RIGHT
    if row["before"][driver] == "ok":
        return WORSE
    if row["missing"][driver]:
        return MISSING
    # Only drivers that run the kernel can vouch for the producer, and it takes several to blame it.
    runners = [name for name in row["after"] if name not in IGC_DRIVERS]
    verdicts = [row[when].get(name) for when in ("before", "after") for name in runners]
    has_quorum = len({name.split("-")[0] for name in runners}) > 1
    if has_quorum and "ok" not in verdicts and row["origin"] != "spirv":
        return PRODUCER
    return WARNED if row["warnings"][driver] else SILENT


def print_counts(rows: list[Row]) -> None:
    print(f"| Driver | Bad before | {' | '.join(name.capitalize() for name in OUTCOMES)} |")
    print("|---" * (2 + len(OUTCOMES)) + "|")
    for driver in dict.fromkeys(driver for row in rows for driver in row["after"]):
        tried = [row for row in rows if driver in row["after"]]
        before = [row["before"].get(driver) for row in tried]
        bad_before = len(before) - before.count("ok") if all(before) else "not run"
        counts = Counter(outcome(row, driver) for row in tried)
        cells = [driver, bad_before, *(counts[name] for name in OUTCOMES)]
        print("|", " | ".join(map(str, cells)), "|")


def print_failures(rows: list[Row]) -> None:
    seeds: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row in rows:
        for driver, verdict in row["after"].items():
            kind = outcome(row, driver)
            if kind == MISSING:
                seeds[kind, driver, row["missing"][driver]].append(row["seed"])
            elif kind != RIGHT:
                key = (kind, driver, verdict, row["generator"], *row["warnings"][driver])
                seeds[key].append(row["seed"])
        for failure in row["unconfirmed"]:
            seeds["right in a new process, but not after other kernels", failure].append(
                row["seed"]
            )
        if row["promise"]:
            seeds["broken promise", row["promise"].strip().splitlines()[0]].append(row["seed"])
    for key, numbers in sorted(seeds.items()):
        print(f"{', '.join(key)}:", *numbers)


def print_summary(rows: list[Row]) -> None:
    built = [row for row in rows if "after" in row]
    print(f"{len(built)} kernels; producers refused or were absent for {len(rows) - len(built)}\n")
    print_counts(built)
    print()
    print_failures(built)


def has_failed(row: Row) -> bool:
    outcomes = {outcome(row, driver) for driver in row.get("after", ())}
    return bool(row.get("promise") or outcomes & {WORSE, SILENT})
