#!/usr/bin/env python3
"""grammar.py OUTPUT CORE.json OPENCL.json: the tables of lib/ir/grammar.c, from SPIRV-Headers."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

Entry = dict[str, Any]

CORE_OPCODES = 448  # as in grammar.h
SYNCHRONISING = re.compile(
    r"Op(?!MemoryBarrier|Type|Get|.*Decorat).*(Group|Subgroup|Barrier|PointerCall)"
)


class Opcode(NamedTuple):
    """As OpInfo in grammar.h."""

    name: str = "an unknown opcode"
    operands: str = "?*"
    opcode: int = 0
    min_words: int = 1
    result_at: int = 0
    leading_ids: int = 0
    synchronises: int = 1


def operand_code(operand: Entry, kinds: dict[str, Entry]) -> str:
    """One operand in the notation of OpInfo.operands."""
    kind = kinds[operand["kind"]]
    parameters = {
        kinds[parameter["kind"]]["category"]
        for enumerant in kind.get("enumerants", [])
        for parameter in enumerant.get("parameters", [])
    }
    repeat = "*" if operand.get("quantifier") == "*" else ""
    if kind["category"] == "Id" or kind["kind"] == "PairIdRefIdRef":
        return "i" + repeat
    if kind["kind"] == "MemoryAccess":
        return "m*"
    if kind["category"] == "Composite" or kind["kind"] == "LiteralString":
        return "?*"
    if not parameters:
        return "l" + repeat
    if parameters == {"Id"}:
        return "li*"
    return "?*" if "Id" in parameters else "l*"


def read_opcode(instruction: Entry, kinds: dict[str, Entry]) -> Opcode:
    name, opcode = instruction["opname"], instruction["opcode"]
    operands = instruction.get("operands", [])
    names = [operand["kind"] for operand in operands]
    result_at = names.index("IdResult") + 1 if "IdResult" in names else 0
    pattern = re.sub(r"\*.*", "*", "".join(operand_code(operand, kinds) for operand in operands))
    if opcode < CORE_OPCODES:
        required = sum("quantifier" not in operand for operand in operands)
        leading_ids = len(pattern) - len(pattern.lstrip("i"))
        if pattern[leading_ids:] == "*":
            leading_ids = 4
    else:
        # Vendors revise their instructions, so insist on no more than the result.
        required = leading_ids = result_at
    synchronises = int(bool(SYNCHRONISING.match(name)))
    return Opcode(name, pattern, opcode, required + 1, result_at, min(leading_ids, 4), synchronises)


def info_row(opcode: Opcode) -> str:
    return "{" + ", ".join(map(json.dumps, opcode)) + "}"


def framing_row(opcode: Opcode) -> str:
    top_bits = sum(1 << 32 * index + 31 for index in range(opcode.leading_ids))
    high, low = divmod(top_bits, 1 << 64)
    no_result = 0 if opcode.result_at else -1
    return f"{{{{{low:#x}, {high:#x}}}, {no_result}, {opcode.min_words}, {opcode.result_at}}}"


def capability_rows(capabilities: list[Entry]) -> list[str]:
    """One row for each capability, under its first name, with the extensions of every alias."""
    merged: dict[int, Entry] = {}
    for capability in capabilities:
        row = merged.setdefault(capability["value"], {**capability, "all_extensions": set()})
        row["all_extensions"].update(capability.get("extensions", []))
    return [
        f'{{"{row["enumerant"]}", "{min(row["all_extensions"], default="")}", {value}, '
        f"{int(row.get('version') in ('1.5', '1.6'))}}}"
        for value, row in sorted(merged.items())
    ]


def table(declaration: str, rows: Iterable[str]) -> str:
    return f"{declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def main() -> None:
    core, opencl = (json.loads(Path(name).read_bytes()) for name in sys.argv[2:])
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    known = {entry["opcode"]: read_opcode(entry, kinds) for entry in core["instructions"][::-1]}
    core_opcodes = [known.get(number, Opcode()) for number in range(CORE_OPCODES)]
    vendor_opcodes = [known[number] for number in sorted(known) if number >= CORE_OPCODES]
    literal_last = [
        str(entry["opcode"])
        for entry in opencl["instructions"]
        if not entry["operands"][-1]["kind"].startswith("Id")
    ]
    Path(sys.argv[1]).write_text(
        table("const OpInfo core_opcodes[CORE_OPCODES]", map(info_row, core_opcodes))
        + table("const Framing core_framing[CORE_OPCODES]", map(framing_row, core_opcodes))
        + table("static const OpInfo vendor_opcodes[]", map(info_row, vendor_opcodes))
        + f"static const OpInfo unknown_opcode = {info_row(Opcode())};\n"
        + table(
            "static const CapabilityInfo capabilities[]",
            capability_rows(kinds["Capability"]["enumerants"]),
        )
        + table("static const uint8_t opencl_ends_in_literal[]", literal_last)
    )


if __name__ == "__main__":
    main()
