"""Times the library, the command, the wrapper and the layer against SPIRV-Tools' load and save."""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

from lab import corpus, drivers, tools
from product import extremes

Row = dict[str, float]
TARGETS = ["intel-cpu", "intel-gpu", "pocl", "rusticl"]


def measure(path: Path, *options: str) -> Row:
    row: Row = json.loads(tools.output([tools.BUILD / "test/time-library", *options, path]))
    return row


def speedups(rows: list[Row], key: str = "ours") -> list[float]:
    return [row["peer"] / row[key] for row in rows if "peer" in row]


def library(name: str) -> None:
    paths = corpus.modules(name)
    rows = [measure(path) for path in paths]
    heaps = [row["heap"] / row["size"] for row in rows if row["size"] > 100_000]
    print(f"{name}: {len(rows)} modules of {rows[0]['size']} to {rows[-1]['size']} bytes")
    print(f"  times faster than the peer: {geometric_mean(speedups(rows)):.1f} in geometric mean")
    print(f"  at worst: {min(speedups(rows)):.1f}")
    for target in TARGETS:
        own = speedups([measure(path, f"--target={target}") for path in paths])
        print(f"  with the rules of {target}: {geometric_mean(own):.1f}, at worst {min(own):.1f}")
    print(f"  the floor: {geometric_mean(speedups(rows, 'floor')):.0f}")
    if heaps:
        print(f"  peak heap over 100 kB: {max(heaps):.1f} times the module")
    for quarter in range(5):
        index = quarter * (len(rows) - 1) // 4
        path, row = paths[index], rows[index]
        times = ", ".join(f"{key} {row.get(key, 0) * 1e6:.1f}" for key in ("ours", "peer", "floor"))
        print(f"  {path.name}, {row['size']} bytes: {times} us")


def with_more_functions(path: Path, copies: int) -> bytes:
    text = tools.output([tools.spirv_tool("spirv-dis"), "--raw-id", "--no-indent", path]).decode()
    functions = text[text.rindex("\n", 0, text.index(" = OpFunction ")) :]
    own = set(re.findall(r"(?m)^%\d+", functions))
    marked = re.sub(r"%\d+", lambda id: id[0] + "_@" if id[0] in own else id[0], functions)
    return tools.assemble(text + "".join(marked.replace("@", str(n)) for n in range(copies)), "1.0")


def scaling(libclc: Path, folder: Path) -> None:
    for name, pair in {
        "many functions": (libclc.read_bytes(), with_more_functions(libclc, 11)),
        "one huge function of blocks": (extremes.blocks(40_000), extremes.blocks(400_000)),
        "one huge block": (extremes.long_chains(50_000), extremes.long_chains(500_000)),
    }.items():
        rows = []
        for module in pair:
            (folder / "scaled.spv").write_bytes(module)
            rows.append(measure(folder / "scaled.spv", "--alone"))
        size, seconds, heap = (rows[1][key] / rows[0][key] for key in ("size", "ours", "heap"))
        print(f"{name}, {rows[1]['size'] / 1e6:.0f} MB in {rows[1]['ours'] * 1e3:.0f} ms: ", end="")
        print(f"{size:.1f} times the size, {seconds:.1f} the time, {heap:.1f} the heap")


def process_seconds(*command: tools.Word) -> float:
    times = []
    for _ in range(15):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True)
        times.append(time.perf_counter() - start)
    return median(times)


def command(libclc: Path, folder: Path) -> None:
    files: list[tools.Word] = [libclc, "-o", folder / "out.spv"]
    ours = process_seconds(tools.COMMAND, "-q", *files)
    no_rule = process_seconds(tools.COMMAND, "-q", "--disable=all", *files)
    peer = process_seconds("spirv-opt", "--skip-validation", *files)
    print(f"command on libclc: {ours * 1e3:.1f} ms ({no_rule * 1e3:.1f} with no rule), ", end="")
    print(f"spirv-opt {peer * 1e3:.1f} ms: {peer / ours:.1f} times faster")


def time_opencl(path: Path, env: dict[str, str]) -> Row:
    environment = drivers.environment("cpu-2026.2") | env
    row: Row = json.loads(tools.output([tools.BUILD / "test/time-opencl", path], env=environment))
    return row


def wrapper_and_layer(path: Path) -> None:
    layer = tools.BUILD / "lib/drivers/libspv-legalize-layer.so"
    plain, layered = time_opencl(path, {}), time_opencl(path, {"OPENCL_LAYERS": str(layer)})
    whole = plain["create"] + plain["build"]
    print(f"{path.name}: create and build {whole * 1e3:.0f} ms")
    print(f"  the wrapper: {(plain['wrapper'] - plain['create']) / whole:+.3%}")
    print(f"  the layer: {(layered['create'] - plain['create']) / whole:+.3%}")
    for call in ("query", "retain"):
        print(f"  a {call} under it: {plain[call] * 1e9:.0f} to {layered[call] * 1e9:.0f} ns")


def main() -> None:
    if not all(map(tools.is_installed, ["llvm-19", "llvm-23", "cpu-2026.2"])):
        print("SKIPPED: run tools/install-drivers first")
        sys.exit(77)
    library("corpus")
    library("unseen")
    named = {path.stem: path for path in corpus.modules("corpus")}
    with tempfile.TemporaryDirectory() as folder:
        command(named["libclc64"], Path(folder))
        scaling(named["libclc64"], Path(folder))
    for name in ("negadoctor-llvm-15", "gaussian-llvm-23", "extended-llvm-23"):
        wrapper_and_layer(named[name])


if __name__ == "__main__":
    main()
