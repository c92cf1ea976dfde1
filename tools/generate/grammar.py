#!/usr/bin/env python3
"""grammar.py TABLES NAMES CORE.json OPENCL.json: the generated parts of lib/ir/grammar.c and .h."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

Entry = dict[str, Any]

CORE_OPCODES = 448  # as in grammar.h
FIRST_VENDOR_VALUE = 4096

# Each pattern is matched against an instruction's class in the grammar, a space and its name.
CLASSES = {
    # Computes a result from its operands alone.
    "OP_PURE": r"(Arithmetic|Bit|Conversion|Relational_and_Logical|Composite) .*"
    r"|.* Op(\w*AccessChain\w*|Ptr(Equal|NotEqual|Diff)|Expect\w*)",
    "OP_ARITHMETIC": r"(Arithmetic|Bit|Conversion|Relational_and_Logical) .*",
    "OP_LOGICAL": r".* OpLogical\w+",
    "OP_INT_COMPARISON": r".* Op(I(Not)?Equal|[US](Greater|Less)Than(Equal)?)",
    "OP_FLOAT_COMPARISON": r".* OpF(Ord|Unord)\w+",
    "OP_CHAIN": r".* Op\w*AccessChain\w*",
    "OP_VARIABLE": r".* Op(Variable|UntypedVariableKHR)",
    "OP_COPY": r".* OpCopyMemory(Sized)?",
    "OP_LIFETIME": r".* OpLifetime\w+",
    "OP_TYPE": r".* OpType\w+",
    "OP_LITERAL": r".* OpConstant(True|False|Composite|Sampler|Null)?",
    "OP_CONSTANT": r"Constant-Creation .*|.* OpUndef",
    "OP_BRANCH": r".* Op(Branch|BranchConditional|Switch)",
    "OP_CONDITIONAL_BRANCH": r".* Op(BranchConditional|Switch)",
    "OP_PREAMBLE": r"(Mode-Setting|Extension|Debug) Op(?!ExtInst$|(No)?Line|ModuleProcessed).*",
    "OP_ENQUEUE": r"Device-Side_Enqueue .*",
    # Work-items may wait for each other here.
    "OP_SYNCHRONISING": r".* Op(?!MemoryBarrier|Type|Get|.*Decorat)"
    r".*(Group|Subgroup|Barrier|PointerCall).*",
    # May write through a pointer operand, or to an image.
    "OP_WRITING": r"(Group|Pipe|Device-Side_Enqueue|Reserved|@exclude) .*"
    r"|.* Op(Store|CopyMemory\w*|Atomic(?!Load)\w+|ExtInst|FunctionCall|ImageWrite|LifetimeStop)",
    "OP_ATOMIC": r".* OpAtomic\w+",
    "OP_ANNOTATION": r"Annotation .*",
    # Decorates the id in its first word as a whole.
    "OP_DECORATION": r".* OpDecorate\w*",
    "OP_EXTENDED": r".* OpExtInst(WithForwardRefsKHR)?",
    "OP_FLOAT_BINARY": r".* OpF(Add|Sub|Mul|Div|Rem|Mod)",
    "OP_SPEC_CONSTANT": r".* OpSpecConstant(True|False|Composite|Op)?",
    "OP_COLLECTIVE": r".* OpGroup(All|Any|Broadcast|[IF]Add|[FUS](Min|Max))",
    "OP_INTEGER_DOT": r".* Op(S|U|SU)Dot(AccSat)?(KHR)?",
    "OP_WIDE_ARITHMETIC": r".* Op(IAddCarry|ISubBorrow|[US]MulExtended)",
}


def class_bits(names: Iterable[str]) -> int:
    return sum(1 << list(CLASSES).index(name) for name in names)


def newer(opcode: int, name: str, operands: str, kind: str = "Memory") -> Entry:
    """An operand is KIND, or NAME for an id, and then perhaps a quantifier."""
    listed = []
    for label, quantifier in re.findall(r"(\w+)([?*]?)", operands):
        is_kind = re.match("Id|Literal|StorageClass", label)
        operand = {"kind": label} if is_kind else {"kind": "IdRef", "name": label}
        listed.append(operand | ({"quantifier": quantifier} if quantifier else {}))
    suffix = "" if name.endswith("INTEL") else "KHR"
    return {"opname": f"Op{name}{suffix}", "class": kind, "opcode": opcode, "operands": listed}


# What the rules must understand, and the oldest headers that we build against lack.
RESULT = "IdResultType IdResult "
NEWER = [
    newer(4417, "TypeUntypedPointer", "IdResult StorageClass"),
    newer(4418, "UntypedVariable", RESULT + "StorageClass DataType? Initializer?"),
    newer(4419, "UntypedAccessChain", RESULT + "BaseType Base Indexes*"),
    newer(4420, "UntypedInBoundsAccessChain", RESULT + "BaseType Base Indexes*"),
    newer(4423, "UntypedPtrAccessChain", RESULT + "BaseType Base Element Indexes*"),
    newer(4424, "UntypedInBoundsPtrAccessChain", RESULT + "BaseType Base Element Indexes*"),
    newer(4426, "UntypedPrefetch", "Pointer NumBytes Hints*"),
    newer(4427, "Fma", RESULT + "A B C", "Arithmetic"),
    newer(4433, "ExtInstWithForwardRefs", RESULT + "Set LiteralExtInstInteger Operands*"),
    newer(
        4434,
        "UntypedGroupAsyncCopy",
        RESULT + "Execution Destination Source ElementBytes Count Stride Event LiteralInteger*",
        "Group",
    ),
    newer(5158, "Poison", RESULT, "Miscellaneous"),
    newer(5159, "Freeze", RESULT + "Value", "Miscellaneous"),
    newer(6116, "ConvertFToBF16INTEL", RESULT + "Value", "Conversion"),
    newer(6117, "ConvertBF16ToFINTEL", RESULT + "Value", "Conversion"),
]


class Opcode(NamedTuple):
    """As OpInfo in grammar.h."""

    name: str = "an unknown opcode"
    operands: str = "?*"
    opcode: int = 0
    min_words: int = 1
    result_at: int = 0
    leading_ids: int = 0
    capability: int = 0
    classes: int = class_bits(["OP_SYNCHRONISING", "OP_WRITING"])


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


def sole_capability(entry: Entry, capabilities: list[Entry]) -> int:
    """The one that an instruction needs or a capability implies. 0 for none, or for several."""
    names = entry.get("capabilities", [])
    values = {each["value"] for each in capabilities if each["enumerant"] in names}
    return int(values.pop()) if len(values) == len(names) == 1 else 0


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
    described = f"{instruction['class']} {name}"
    classes = class_bits(key for key, rule in CLASSES.items() if re.fullmatch(rule, described))
    capability = sole_capability(instruction, kinds["Capability"]["enumerants"])
    return Opcode(
        name, pattern, opcode, required + 1, result_at, min(leading_ids, 4), capability, classes
    )


def info_row(opcode: Opcode) -> str:
    return "{" + ", ".join(map(json.dumps, opcode)) + "}"


def framing_row(opcode: Opcode) -> str:
    top_bits = sum(1 << 32 * index + 31 for index in range(opcode.leading_ids))
    high, low = divmod(top_bits, 1 << 64)
    no_result = 0 if opcode.result_at else -1
    return f"{{{{{low:#x}, {high:#x}}}, {no_result}, {opcode.min_words}, {opcode.result_at}}}"


def class_rows(opcodes: list[Opcode]) -> Iterable[str]:
    for name in CLASSES:
        members = [at for at, opcode in enumerate(opcodes) if opcode.classes & class_bits([name])]
        yield f"(const uint16_t[]){{{', '.join(map(str, [*members, CORE_OPCODES]))}}}"


def first_version(capability: Entry) -> int:
    """As in a module's header, or 0 for one that only an extension offers."""
    version = capability.get(
        "version", "None" if capability["value"] >= FIRST_VENDOR_VALUE else "1.0"
    )
    return 0 if version == "None" else 0x10000 | int(version.split(".")[1]) << 8


def capability_rows(capabilities: list[Entry]) -> list[str]:
    """One row for each capability, under its first name, with the extensions of every alias."""
    merged: dict[int, Entry] = {}
    for capability in capabilities:
        row = merged.setdefault(capability["value"], {**capability, "all_extensions": set()})
        row["all_extensions"].update(capability.get("extensions", []))
    return [
        f'{{"{row["enumerant"]}", "{min(row["all_extensions"], default="")}", {value}, '
        f"{sole_capability(row, capabilities)}, {first_version(row):#x}}}"
        for value, row in sorted(merged.items())
    ]


def table(declaration: str, rows: Iterable[str]) -> str:
    return f"{declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def upper_snake(text: str) -> str:
    return "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)).upper()


def positions(instruction: Entry) -> dict[str, int]:
    """The word of each operand that has a fixed one, as OPCODE_OPERAND. A list has its first."""
    found: dict[str, int] = {}
    for index, operand in enumerate(instruction.get("operands", []), 1):
        label = re.sub(r"(?s),.*", "", operand.get("name", operand["kind"].removeprefix("Id")))
        found.setdefault(upper_snake(f"{instruction['opname'][2:]} {label}"), index)
        if operand["kind"] in ("LiteralString", "MemoryAccess", "ImageOperands"):
            break
    return found


def enum(values: dict[str, int]) -> str:
    return table("enum", (f"{name} = {value}" for name, value in values.items())).replace(
        " = {", " {"
    )


def names_header(instructions: list[Entry]) -> str:
    newer = {upper_snake(entry["opname"]).removesuffix("_KHR"): entry["opcode"] for entry in NEWER}
    words: dict[str, int] = {}
    for entry in [entry for entry in instructions if entry["opcode"] < CORE_OPCODES] + NEWER:
        words |= positions(entry)
    return enum({name: class_bits([name]) for name in CLASSES}) + enum(newer) + enum(words)


def main() -> None:
    core, opencl = (json.loads(Path(name).read_bytes()) for name in sys.argv[3:])
    core["instructions"] += NEWER
    Path(sys.argv[2]).write_text(names_header(core["instructions"]))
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
        + table("const uint16_t *const core_opcodes_by_class[]", class_rows(core_opcodes))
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
