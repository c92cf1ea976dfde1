"""Evidence from IGC's dumps, for want of a GPU."""

import re
from pathlib import Path

from .tools import LAB, Result, output, run

OVERFLOWS = {"add", "add3", "mul", "mad", "mac", "shl"}
LOW_BITS_ONLY = OVERFLOWS | {"mov", "and", "or", "xor", "not", "bfn", "sel"}
RECIPROCALS = {"0xAAAAAAAB:ud", "0xCCCCCCCD:ud"}  # of 3 and 5
INSTRUCTION = re.compile(
    r"(?:\([^)]*\)\s+)?([a-z]\w*)(?:\.\S+)?\s+\(\d+\|M\d+\)\s+(\([a-z]{2}\)f\S+\s+)?(.+)"
)


def makes_lane_numbers(operation: str, sources: list[str], lane_numbers: set[str]) -> bool:
    """Lane numbers plus an immediate are too small to overflow."""
    if operation == "mov":
        return sources == ["0x76543210:v"]
    return (
        operation == "add"
        and sources[0].partition(".")[0] in lane_numbers
        and bool(re.fullmatch(r"(\d{1,4}|0x[0-9A-Fa-f]{1,3}):u?w", sources[-1]))
    )


def rounds_id_down(operation: str, sources: list[str], quotients: set[str]) -> bool:
    """IGC takes a 16-bit id's remainder in 16 bits. Quotient times divisor is at most the id."""
    return (
        operation == "mul"
        and sources[0].partition(".")[0] in quotients
        and bool(re.fullmatch(r"-\d:w", sources[-1]))
    )


def unwrapped_reads(assembly: str) -> list[str]:
    """The lines that read more than 16 bits of an accumulator whose 16-bit value may overflow."""
    unwrapped: set[str] = set()
    lane_numbers: set[str] = set()
    quotients: set[str] = set()
    found = []
    for raw in assembly.splitlines() if "acc" in assembly else []:
        line = " ".join(re.sub(r"\{.*|//.*", "", raw).split())
        match = INSTRUCTION.match(line)
        if not match:
            continue
        operation, compares, (target, *sources) = match[1], match[2], match[3].split()
        is_narrow = bool(re.search(r":u?[wb]$", target))
        read = {name for source in sources for name in re.findall(r"(acc\d+)\S*:u?w$", source)}
        reads = bool(unwrapped & (read | ({"acc0"} if operation == "mac" else set())))
        needs_sign = "(sat)" in target or any("(abs)acc" in source for source in sources)
        if reads and (compares or operation not in LOW_BITS_ONLY or not is_narrow or needs_sign):
            found.append(line)
        truncates = any(re.search(r"r\d.*:u?d$", source) for source in sources)
        written = set(re.findall(r"acc\d+", target))
        is_small = makes_lane_numbers(operation, sources, lane_numbers)
        register = target.partition(".")[0]
        lane_numbers = lane_numbers | {register} if is_small else lane_numbers - {register}
        is_small |= rounds_id_down(operation, sources, quotients)
        divides = operation == "mach" and sources[-1] in RECIPROCALS
        divides |= operation == "shr" and sources[0].partition(".")[0] in quotients
        quotients = quotients | {register} if divides else quotients - {register}
        if is_narrow and not is_small and (operation in OVERFLOWS or reads or truncates):
            unwrapped |= written
        else:
            unwrapped -= written
    return found


HOST_MAIN = """
#include <stdio.h>
_Alignas(128) unsigned out[16384], in[16384];
_Alignas(4096) char scratch[1 << 20];
void item(void *, void *, int, unsigned);
int main(void) {
    unsigned long long state = 1;
    for (int i = 0; i < 16384; i++)
        in[i] = (state = state * 6364136223846793005u + 1442695040888963407u) >> 32;
    for (int i = 0; i < GLOBAL; i++)
        item(out, in, i, (unsigned long)scratch);
    return fwrite(out, sizeof out, 1, stdout) != 1;
}
"""

PORTABLE = [
    (r"(?m)^(target |attributes |!|source_filename).*$", ""),
    (r",? ![\w.]+ !\d+| #\d+|\bspir_(kernel|func) ", ""),
    (r"call (<[^>]*>) @llvm.genx.GenISA.vectorUniform\S*\(\)", r"freeze \1 zeroinitializer"),
    (r"call (i\d+) @llvm.genx.GenISA.simdSize\(\)", r"freeze \1 16"),
    (r"call (i\d+) @llvm.genx.GenISA.(simdLaneId|hw.thread.id)\S*\(\)", r"freeze \1 0"),
]


def kernel_argument(position: int, parameter: str) -> str:
    kind, name = parameter.rsplit(" ", 1)
    kind = re.sub(r" (align \d+|nocapture|readonly|writeonly|noalias|noundef)", "", kind)
    if position < 2:
        return f"{kind} {('%out', '%in')[position]}"
    if "ocalSize" in name:
        return f"{kind} <i32 1, i32 1, i32 1>"
    return kind + " " + {"%r0": "%r0", "%privateBase": "@scratch"}.get(name, "zeroinitializer")


def run_on_host(ir: str, work_items: int, folder: Path) -> Result:
    """Runs kernel k of an IR dump on the `bits` input, one work-item to a group."""
    for pattern, replacement in PORTABLE:
        ir = re.sub(pattern, replacement, ir)
    parameters = re.findall(r"define .*@k\((.*)\) *\{", ir)[0].split(", ")
    arguments = [kernel_argument(*numbered) for numbered in enumerate(parameters)]
    ir += f"""@scratch = external global i8
define void @item({arguments[0]}, {arguments[1]}, i32 %group, i32 %scratch) {{
  %partial = insertelement <8 x i32> zeroinitializer, i32 %group, i32 1
  %r0 = insertelement <8 x i32> %partial, i32 %scratch, i32 5
  call void @k({", ".join(arguments)})
  ret void
}}
"""
    (folder / "k.ll").write_text(ir)
    (folder / "main.c").write_text(HOST_MAIN)
    output([LAB / "llvm-19/bin/clang", "-w", "-O0", "-c", "k.ll"], cwd=folder)
    output(["cc", "-no-pie", f"-DGLOBAL={work_items}", "main.c", "k.o"], cwd=folder)
    return run([folder / "a.out"])
