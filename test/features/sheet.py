"""A kernel with many checks. Each work-item takes its operands from its own row of a table."""

import re
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rules.shapes import module

from .numbers import FORMATS, ROWS, integer, width_of

WORD = 1 << 64
CAPACITY = 8192 // ROWS  # columns of 64-bit words in the output buffer
LANE_STEP = 7  # a vector's lanes come from rows this far apart
Operand = tuple[str, Sequence[int]]


class Check(NamedTuple):
    label: str
    kind: str
    column: int
    expected: Sequence[int | None]  # None where the result is undefined
    ulps: int

    def accepts(self, found: int, expected: int | None) -> bool:
        if expected is None:
            return True
        if (form := FORMATS.get(self.kind)) and form.is_nan(expected):
            return form.is_nan(found)
        return abs(found - expected % (1 << width_of(self.kind))) <= self.ulps


def shaped(kind: str, lanes: int) -> str:
    return f"%v{lanes}{kind}" if lanes > 1 else f"%{kind}"


class Sheet:
    launch = f"bits {ROWS} 8"

    def __init__(self, name: str, head: str = "") -> None:
        self.name, self.head = name, head
        self.code: list[str] = []
        self.globals: list[str] = []
        self.notes: list[str] = []
        self.functions: list[str] = []
        self.table: list[int] = []
        self.inputs: dict[tuple[str, tuple[int, ...], int], str] = {}
        self.checks: list[Check] = []
        self.columns = 0

    def emit(self, text: str) -> str:
        result = f"%t{len(self.code)}"
        self.code.append(f"{result} = {text}")
        return result

    def literal(self, kind: str, value: int) -> str:
        words = [f"!{value >> at & 0xFFFFFFFF}" for at in range(0, width_of(kind), 32)]
        self.globals.append(f"%literal_{kind}_{value} = OpConstant %{kind} {' '.join(words)}")
        return f"%literal_{kind}_{value}"

    def convert(self, kind: str, value: str, source: str) -> str:
        return value if kind == source else self.emit(f"OpUConvert %{kind} {value}")

    def load(self, values: Sequence[int]) -> str:
        index = self.emit(f"OpIAdd %ulong %id %ulong_{len(self.table)}")
        self.table += [value % WORD for value in values]
        pointer = self.emit(f"OpInBoundsAccessChain %constant_ulong %table {index}")
        return self.emit(f"OpLoad %ulong {pointer}")

    def scalar(self, kind: str, values: Sequence[int]) -> str:
        """The table has ones above the width, which must not show."""
        width = width_of(kind)
        bits = integer(width)
        if kind == "bool":
            return self.emit(f"OpINotEqual %bool {self.load(values)} %ulong_0")
        values = [value | -1 << width for value in values]
        value = self.convert(bits, self.load(values), "ulong")
        if width > 64:
            high = self.convert(bits, self.load([value >> 64 for value in values]), "ulong")
            high = self.emit(f"OpShiftLeftLogical %{bits} {high} {self.literal(bits, 64)}")
            value = self.emit(f"OpBitwiseOr %{bits} {value} {high}")
        return self.emit(f"OpBitcast %{kind} {value}") if kind in FORMATS else value

    def input(self, kind: str, values: Sequence[int], lanes: int = 1) -> str:
        key = (kind, tuple(values), lanes)
        if key not in self.inputs and lanes == 1:
            self.inputs[key] = self.scalar(kind, values)
        if key not in self.inputs:
            vector = f"%null_v{lanes}{kind}"
            for lane in range(lanes):
                part = self.input(kind, rotated(values, lane))
                vector = self.emit(f"OpCompositeInsert %v{lanes}{kind} {part} {vector} {lane}")
            self.inputs[key] = vector
        return self.inputs[key]

    def slot(self, column: int, row: str = "%id", stride: int = 1) -> str:
        index = self.emit(f"OpIMul %ulong {row} %ulong_{stride}")
        index = self.emit(f"OpIAdd %ulong {index} %ulong_{column * ROWS}")
        return self.emit(f"OpInBoundsPtrAccessChain %global_ulong %words {index}")

    def reserve(self, count: int) -> int:
        self.columns += count
        assert self.columns <= CAPACITY, f"{self.name} is full"
        return self.columns - count

    def store(self, kind: str, value: str) -> int:
        width = width_of(kind)
        column, bits = self.reserve(1 + (width > 64)), integer(width)
        if kind in FORMATS:
            value = self.emit(f"OpBitcast %{bits} {value}")
        if kind == "bool":
            value, bits = self.emit(f"OpSelect %ulong {value} %ulong_1 %ulong_0"), "ulong"
        self.code.append(f"OpStore {self.slot(column)} {self.convert('ulong', value, bits)}")
        if width > 64:
            high = self.emit(f"OpShiftRightLogical %{bits} {value} {self.literal(bits, 64)}")
            self.code.append(f"OpStore {self.slot(column + 1)} {self.convert('ulong', high, bits)}")
        return column

    def paste(self, code: str, names: dict[str, str]) -> str:
        """Each other $name becomes a new id. Returns that of $r."""
        stem = f"%s{len(self.code)}_"
        if "$scratch" in code:
            names["scratch"] = self.slot(self.reserve(4), stride=4)
        for line in re.sub(r"\$(\w+)", lambda m: names.get(m[1], stem + m[1]), code).splitlines():
            (self.notes if "OpDecorate" in line else self.code).append(line)
        return stem + "r"

    def check(
        self,
        label: str,
        kind: str,
        code: str,
        operands: Sequence[Operand],
        reference: Callable[..., int | None],
        lanes: int = 1,
        ulps: int = 0,
    ) -> None:
        """`code` makes $r of type $T from $a, $b and so on. $scratch points at 32 bytes of its own.

        Code of one line, such as `OpIAdd` or `OpExtInst fma`, is applied to all the operands.
        """
        names = {"abcd"[i]: self.input(*operand, lanes) for i, operand in enumerate(operands)}
        if "$" not in code:
            opcode, _, function = code.partition(" ")
            code = f"$r = {opcode} $T {function and '%cl ' + function} {' '.join(names.values())}"
        result = self.paste(code, names | {"T": shaped(kind, lanes)})
        expected = [reference(*row) for row in zip(*(v for _, v in operands), strict=True)]
        # The first lane would show little that a scalar does not.
        if lanes > 1:
            result = self.emit(f"OpCompositeExtract %{kind} {result} {lanes - 1}")
            expected = rotated(expected, lanes - 1)
        label = f"{label} of {shaped(operands[0][0], lanes)[1:]}"
        self.checks.append(Check(label, kind, self.store(kind, result), expected, ulps))

    def check_shared(self, label: str, code: str, operands: Sequence[Operand], word: int) -> None:
        """All work-items have the same $word, which starts as zero and must end as `word`."""
        names = {"abcd"[i]: self.input(*operand) for i, operand in enumerate(operands)}
        column = self.reserve(1)
        self.paste(code, names | {"word": self.slot(column, "%ulong_0")})
        self.checks.append(Check(label, "ulong", column, [word] + [0] * (ROWS - 1), 0))

    def module(self) -> bytes:
        array = f"a{len(self.table)}_ulong"
        entries = " ".join(f"%ulong_{value}" for value in self.table)
        table = f"""%entries = OpConstantComposite %{array} {entries}
            %table = OpVariable %constant_{array} UniformConstant %entries"""
        binary: bytes = module(
            "\n".join(["%words = OpBitcast %global_ulong %out", *self.code]),
            globals="\n".join([*self.globals, table]),
            functions="\n".join(self.functions),
            head="OpCapability Vector16\n" + self.head,
            notes="\n".join(["OpDecorate %table Constant", *self.notes]),
        )
        return binary

    def mistakes(self, output: bytes) -> list[str]:
        """One line for each check that fails."""
        words, lines = struct.unpack("<8192Q", output), []
        for check in self.checks:
            for row, expected in enumerate(check.expected):
                found = words[check.column * ROWS + row]
                if width_of(check.kind) > 64:
                    found += words[(check.column + 1) * ROWS + row] << 64
                if not check.accepts(found, expected):
                    lines.append(f"{check.label}, row {row}: {found:#x}, not {expected:#x}")
                    break
        return lines


def rotated(values: Sequence[int | None], lane: int) -> list:  # type: ignore[type-arg]
    return [values[(row + lane * LANE_STEP) % ROWS] for row in range(ROWS)]
