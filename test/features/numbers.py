"""Integers and floats as bit patterns, with exact arithmetic."""

import math
import random
from fractions import Fraction
from typing import NamedTuple

ROWS = 64
NAMES = {8: "uchar", 16: "ushort", 32: "uint", 64: "ulong"}
Real = Fraction | float  # a float only for zeros, infinities and NaN


def integer(width: int) -> str:
    return NAMES.get(width, f"u{width}")


def signed(bits: int, width: int) -> int:
    return bits - (bits >> (width - 1) << width)


def column(special: list[int], width: int, position: int) -> list[int]:
    """Operands 0 and 1 meet in pairs of special values first. The other rows are random."""
    chance = random.Random(f"{width} {position} {special}")
    values = [chance.choice(special) for _ in range(ROWS * 5 // 8)]
    values[: len(special)] = special[position:] + special[:position]
    while len(values) < ROWS:
        values.append(chance.getrandbits(width) >> chance.choice([0, 0, chance.randrange(width)]))
    return [value % (1 << width) for value in values[:ROWS]]


def integers(width: int, position: int = 0) -> list[int]:
    top, half = 1 << (width - 1), 1 << (width // 2)
    special = [0, 1, -1, -1, top, top - 1, top + 1, half, half - 1, -half, 3, -2, top + half - 1]
    return column(special, width, position)


class Format(NamedTuple):
    name: str
    width: int
    digits: int  # that are stored

    @property
    def sign(self) -> int:
        return 1 << (self.width - 1)

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.digits)

    @property
    def least_exponent(self) -> int:
        return 2 - (1 << (self.width - self.digits - 2)) - self.digits

    def is_nan(self, bits: int) -> bool:
        return bits % self.sign > self.infinity

    def value(self, bits: int) -> float:
        exponent, digits = divmod(bits % self.sign, 1 << self.digits)
        if bits % self.sign >= self.infinity:
            size = math.nan if digits else math.inf
        else:
            digits += bool(exponent) << self.digits
            size = math.ldexp(digits, max(exponent - 1, 0) + self.least_exponent)
        return -size if bits & self.sign else size

    def bits(self, number: Real, mode: str = "RTE") -> int:
        if isinstance(number, float) and not math.isfinite(number):
            return self.infinity + (1 if math.isnan(number) else self.sign * (number < 0))
        negative = number < 0 or (number == 0 and math.copysign(1, number) < 0)
        size = abs(Fraction(number)) / Fraction(2) ** self.least_exponent
        exponent = max(int(size).bit_length() - self.digits - 1, 0)
        grows = mode == ("RTN" if negative else "RTP")
        steps = (round if mode == "RTE" else math.ceil if grows else math.floor)(size / 2**exponent)
        largest = self.infinity - (mode != "RTE" and not grows)
        return min((exponent << self.digits) + int(steps), largest) + self.sign * negative

    def samples(self, position: int = 0, subnormal: bool = True) -> list[int]:
        one, normal = self.bits(1.0), 1 << self.digits
        special = [0, self.sign, one, one + 1, one - 1, self.bits(-2.5), self.bits(3.0), normal]
        special += [self.infinity, self.infinity + self.sign, self.infinity - 1, self.sign - 1]
        special += [1, self.sign + normal - 1, self.bits(-1e-4), self.bits(0.3), self.bits(100.5)]
        values = column(special, self.width, position)
        return [one if not subnormal and 0 < v % self.sign < normal else v for v in values]


HALF, BFLOAT16 = Format("half", 16, 10), Format("brain", 16, 7)
FLOAT, DOUBLE = Format("float", 32, 23), Format("double", 64, 52)
FORMATS = {kind.name: kind for kind in (HALF, BFLOAT16, FLOAT, DOUBLE)}


def width_of(kind: str) -> int:
    widths = {name: width for width, name in NAMES.items()} | {"bool": 1}
    return FORMATS[kind].width if kind in FORMATS else widths.get(kind) or int(kind[1:])
