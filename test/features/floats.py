"""Half, bfloat16 and fma."""

import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from .numbers import BFLOAT16, DOUBLE, FLOAT, HALF, ROWS, Format, Real, integer, integers, signed
from .sheet import Sheet, shaped

FMA = 'OpCapability FMAKHR\nOpExtension "SPV_KHR_fma"'
BRAIN = 'OpCapability BFloat16TypeKHR\nOpExtension "SPV_KHR_bfloat16"'
BRAIN_TYPE = "%brain = OpTypeFloat 16 BFloat16KHR"
CONVERSION = 'OpCapability BFloat16ConversionINTEL\nOpExtension "SPV_INTEL_bfloat16_conversion"'
MODES = ("RTE", "RTZ", "RTP", "RTN")


def exactly(form: Format, function: Callable[..., Real]) -> Callable[..., int | None]:
    """Rounds once. Python's floats give the zeros, infinities and NaNs."""

    def reference(*operands: int) -> int | None:
        values = [form.value(operand) for operand in operands]
        try:
            exact: Real = function(*map(Fraction, values)) if all(map(math.isfinite, values)) else 0
            number = exact or function(*values)
        except (ValueError, OverflowError, ZeroDivisionError):
            return None
        # Devices may flush a float's subnormals, and bfloat16 has the same ones.
        least = form.value(1 << form.digits)
        is_tiny = form != HALF and number != 0 and -least < number < least
        return None if is_tiny else form.bits(number)

    return reference


def near_ties(source: Format, target: Format) -> list[int]:
    """Special values, and those at and beside the middle of two neighbours in `target`."""
    values = source.samples(subnormal=False)[:19]
    for bits in [b for b in target.samples(1, False) if b % target.sign < target.infinity - 1][
        -15:
    ]:
        tie = source.bits((Fraction(target.value(bits)) + Fraction(target.value(bits | 1))) / 2)
        values += [tie, tie + 1, tie - 1] if tie % source.sign else [0, 0, 0]
    return values


def fused(s: Sheet, form: Format, code: str, lanes: int) -> None:
    """In the last rows a product that is a tie meets a tiny addend."""
    a, b, c = (form.samples(i, form == HALF) for i in range(3))
    for row in range(ROWS - 8, ROWS):
        a[row], b[row] = form.bits(1.5 * 256), form.bits(1.0) + 2 * row + 1
        c[row] = (1 << form.digits) + form.sign * (row // 2 % 2)
    operands = [(form.name, values) for values in (a, b, c)]
    s.check("fma", form.name, code, operands, exactly(form, lambda x, y, z: x * y + z), lanes)


def conversions(s: Sheet, form: Format, lanes: int) -> None:
    for mode in MODES:
        code = f"$r = {{}} $T $a\nOpDecorate $r FPRoundingMode {mode}"
        check = partial(s.check, f"{mode} to {form.name}", form.name, lanes=lanes)
        for source in (FLOAT, DOUBLE):
            narrow = partial(lambda x, f, m: form.bits(f.value(x), m), f=source, m=mode)
            check(code.format("OpFConvert"), [(source.name, near_ties(source, form))], narrow)
        for width, opcode in ((32, "OpConvertSToF"), (64, "OpConvertUToF"), (64, "OpConvertSToF")):
            tie = (1 << (width - 2)) + (1 << (width - 3 - form.digits))
            ties = [v % (1 << width) for v in (tie, tie + 1, tie - 1, -tie, -tie - 1, 2049, 257)]
            read = int if "UToF" in opcode else partial(signed, width=width)
            convert = partial(lambda x, r, m: form.bits(Fraction(r(x)), m), r=read, m=mode)
            check(code.format(opcode), [(integer(width), integers(width)[:-7] + ties)], convert)
    a = (form.name, form.samples(subnormal=form == HALF))
    s.check("widen", "double", "OpFConvert", [a], lambda x: DOUBLE.bits(form.value(x)), lanes)
    saturate = "$r = OpConvertFToU $T $a\nOpDecorate $r SaturatedConversion"
    s.check(
        "saturate",
        "uchar",
        saturate,
        [a],
        lambda x: None if form.is_nan(x) else int(max(0, min(form.value(x), 255))),
        lanes,
    )


def next_after(form: Format, x: int, y: int) -> int:
    a, b = form.value(x), form.value(y)
    if math.isnan(a) or math.isnan(b) or a == b:
        return x if math.isnan(a) else y
    if math.isinf(a):
        return x - 1
    return form.bits(math.nextafter(a, b), "RTP" if b > a else "RTN")


def functions(s: Sheet, form: Format, lanes: int) -> None:
    kind, check, value = form.name, partial(s.check, lanes=lanes), form.value
    a, b = ((kind, form.samples(i, form == HALF)) for i in (0, 1))
    for name, function in {
        "FAdd": operator.add,
        "FMul": operator.mul,
        "FDiv": operator.truediv,
    }.items():
        check(name, kind, f"Op{name}", [a, b], exactly(form, function), ulps=name == "FDiv")
    check("FNegate", kind, "OpFNegate", [a], lambda x: x ^ form.sign)
    check("less", "bool", "OpFOrdLessThan", [a, b], lambda x, y: value(x) < value(y))
    check("unordered", "bool", "OpUnordered", [a, b], lambda x, y: form.is_nan(x) or form.is_nan(y))
    check("IsInf", "bool", "OpIsInf", [a], lambda x: math.isinf(value(x)))
    check("SignBitSet", "bool", "OpSignBitSet", [a], lambda x: x >= form.sign)
    check(
        "IsNormal",
        "bool",
        "OpIsNormal",
        [(kind, form.samples())],
        lambda x: 1 << form.digits <= x % form.sign < form.infinity,
    )

    check("fabs", kind, "OpExtInst fabs", [a], lambda x: x % form.sign)
    check(
        "copysign", kind, "OpExtInst copysign", [a, b], lambda x, y: x % form.sign | y & form.sign
    )
    check("nextafter", kind, "OpExtInst nextafter", [a, b], partial(next_after, form))
    check("bitselect", kind, "OpExtInst bitselect", [a, b, a], lambda x, y, z: x & ~z | y & z)
    check("sqrt", kind, "OpExtInst sqrt", [a], exactly(form, math.sqrt), ulps=1)
    check("exp", kind, "OpExtInst exp", [a], exactly(form, math.exp), ulps=2)
    fused(s, form, "OpExtInst fma", lanes)

    def fract(x: int) -> int | None:
        if not math.isfinite(value(x)) or not value(x):
            return None
        return min(form.bits(Fraction(value(x)) % 1), form.bits(1.0) - 1)

    code = f"$v = OpVariable %private_{shaped(kind, lanes)[1:]} Function\n"
    check("fract", kind, code + "$r = OpExtInst $T %cl fract $a $v", [a], fract)
    code += "$part = OpExtInst $T %cl modf $a $v\n$r = OpLoad $T $v"
    check("modf", kind, code, [a], lambda x: form.bits(math.modf(value(x))[1]))


def vectors(s: Sheet, form: Format) -> None:
    kind, small = form.name, [form.bits(float(row % 7 - 3)) for row in range(ROWS)]
    code = f"""$p = OpBitcast %global_{kind} $scratch
        $u = OpCompositeInsert %v2{kind} $a %null_v2{kind} 0
        $v = OpCompositeInsert %v2{kind} $b $u 1
        $stored = OpExtInst %void %cl vstoren $v %ulong_1 $p
        $w = OpExtInst %v2{kind} %cl vloadn %ulong_1 $p 2
        $r = OpDot $T $v $w"""
    operands = [(kind, small), (kind, small[::-1])]
    s.check("vstore, vload, dot", kind, code, operands, exactly(form, lambda x, y: x * x + y * y))


def sheets() -> Iterator[Sheet]:
    fma, intel = Sheet("fma", FMA), Sheet("bfloat16-conversion", CONVERSION)
    half = Sheet("half")
    brain = Sheet("bfloat16", "OpCapability BFloat16DotProductKHR\n" + BRAIN)
    brain.globals.append(BRAIN_TYPE)
    for lanes in (1, 3):
        for form in (FLOAT, DOUBLE):
            fused(fma, form, "OpFmaKHR", lanes)
        for s, form in ((half, HALF), (brain, BFLOAT16)):
            conversions(s, form, lanes)
            functions(s, form, lanes)
        code = f"$bits = OpConvertFToBF16INTEL {shaped('ushort', lanes)} $a\n$r = OpConvertBF16ToFINTEL $T $bits"
        intel.check(
            "there and back",
            "float",
            code,
            [("float", near_ties(FLOAT, BFLOAT16))],
            lambda x: BFLOAT16.bits(FLOAT.value(x)) << 16,
            lanes,
        )
    vectors(half, HALF)
    vectors(brain, BFLOAT16)
    yield from (fma, intel, half, brain)
