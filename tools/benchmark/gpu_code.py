"""Compares IGC's code for the corpus before and after the intel-gpu rules. No GPU runs it."""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lab import corpus, drivers, producers, tools

TABLE = """kernel void k(global uint *out, global const uint *in) {
    uint table[8];
    for (int i = 0; i < 8; i++) table[i] = in[i];
    out[get_global_id(0)] = table[get_global_id(0) & 7];
}"""


def statistics(module: bytes) -> Counter[str] | None:
    """Sums over the kernels, or None if IGC 2 refuses the module."""
    with tempfile.TemporaryDirectory() as name:
        if drivers.compile_for_gpu("igc-2", module, Path(name)).returncode:
            return None
        listings = "".join(path.read_text(errors="replace") for path in Path(name).glob("*.asm"))
    patterns = {
        "instructions": r"//\.instCount (\d+)",
        "spill bytes": r"//\.spill size (\d+)",
        "private bytes": r"//\.private memory size (\d+)",
    }
    return Counter(
        {key: sum(map(int, re.findall(pattern, listings))) for key, pattern in patterns.items()}
    )


def main() -> None:
    if not (drivers.has_driver("igc-2") and producers.has_producer("llvm-23")):
        print("SKIPPED: run tools/install-drivers first")
        sys.exit(77)
    modules = {
        path.stem: path.read_bytes()
        for path in corpus.modules("corpus")
        if "libclc" not in path.name
    }
    unchanged, old, new = 0, Counter[str](), Counter[str]()
    for name, module in modules.items():
        legal = tools.legalize(module, "--target=intel-gpu")
        if legal == module:
            unchanged += 1
            continue
        before, after = statistics(module), statistics(legal)
        assert after, f"{name} does not compile"
        old, new = old + (before or after), new + after
        changes = [
            f"{key} {before[key] if before else 'refused'} to {value}"
            for key, value in after.items()
        ]
        print(f"{name}: {', '.join(changes)}", flush=True)
    print(f"{unchanged} of {len(modules)} modules are unchanged; the rest in all:")
    print(", ".join(f"{key} {old[key]} to {value}" for key, value in new.items()))

    table = producers.compile_opencl(TABLE, "llvm-23", "-O2")
    for rule in ("", "byte-chains", "typed-chains"):
        legal = tools.legalize(table, "--disable=all", f"--enable={rule}")
        print(f"a private uint[8], {rule or 'as it is'}: {dict(statistics(legal) or {})}")


if __name__ == "__main__":
    main()
