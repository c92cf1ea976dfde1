"""Odd widths, bit instructions and dot products."""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from rules.shapes import ODD_WIDTHS

from .numbers import DOUBLE, FLOAT, ROWS, Format, integer, integers, signed
from .sheet import Sheet, shaped

BITS = 'OpCapability BitInstructions\nOpExtension "SPV_KHR_bit_instructions"'
ODD_BITS = """OpCapability ArbitraryPrecisionIntegersINTEL OpCapability BitInstructions
    OpExtension "SPV_ALTERA_arbitrary_precision_integers" OpExtension "SPV_KHR_bit_instructions\""""
DOT = """OpCapability DotProduct OpCapability DotProductInputAll OpCapability DotProductInput4x8Bit
    OpCapability DotProductInput4x8BitPacked OpExtension "SPV_KHR_integer_dot_product\""""
Reference = Callable[..., int | None]


def quotient(a: int, b: int) -> int:
    return int(Fraction(a, b))


def as_signed(function: Reference, width: int) -> Reference:
    return lambda *operands: function(*(signed(operand, width) for operand in operands))


def clamp(value: int, width: int, is_signed: bool) -> int:
    least = -(1 << (width - 1)) if is_signed else 0
    return max(least, min(value, least + (1 << width) - 1))


def arithmetic(s: Sheet, width: int, lanes: int) -> None:
    kind, top = integer(width), 1 << (width - 1)
    a, b = (kind, integers(width)), (kind, integers(width, 1))
    check, sign = partial(s.check, lanes=lanes), partial(as_signed, width=width)
    plain: dict[str, Reference] = {"IAdd": operator.add, "ISub": operator.sub, "IMul": operator.mul}
    for name, function in (plain | {"BitwiseXor": operator.xor}).items():
        check(name, kind, f"Op{name}", [a, b], function)
    unaries: dict[str, Reference] = {
        "SNegate": operator.neg,
        "Not": operator.inv,
        "BitCount": int.bit_count,
    }
    for name, unary in unaries.items():
        check(name, kind, f"Op{name}", [a], unary)
    for name, function in {"IEqual": operator.eq, "ULessThan": operator.lt}.items():
        check(name, "bool", f"Op{name}", [a, b], function)
    for name, function in {"SLessThan": operator.lt, "SGreaterThanEqual": operator.ge}.items():
        check(name, "bool", f"Op{name}", [a, b], sign(function))
    check("Select", kind, "OpSelect", [("bool", integers(1)), a, b], lambda c, x, y: x if c else y)

    divisor = (kind, [y or 1 for y in b[1]])
    dividend = (
        kind,
        [
            0 if (x, signed(y, width)) == (top, -1) else x
            for x, y in zip(a[1], divisor[1], strict=True)
        ],
    )
    divisions: dict[str, Reference] = {"UDiv": operator.floordiv, "UMod": operator.mod}
    divisions |= {"SDiv": sign(quotient), "SMod": sign(operator.mod)}
    divisions |= {"SRem": sign(lambda x, y: x - quotient(x, y) * y)}
    for name, division in divisions.items():
        check(name, kind, f"Op{name}", [dividend, divisor], division)

    amount = (kind, [(y if row % 4 else row * 16) % width for row, y in enumerate(b[1])])
    check("shl", kind, "OpShiftLeftLogical", [a, amount], operator.lshift)
    check("lshr", kind, "OpShiftRightLogical", [a, amount], operator.rshift)
    check("ashr", kind, "OpShiftRightArithmetic", [a, amount], lambda x, n: signed(x, width) >> n)
    for other in {5, 32, 100} - {width}:
        check(f"zext to {other}", integer(other), "OpUConvert", [a], int)
        check(f"sext to {other}", integer(other), "OpSConvert", [a], sign(int))


def extended_products(s: Sheet, width: int, lanes: int) -> None:
    kind = integer(width)
    s.globals.append(f"%halves = OpTypeStruct {shaped(kind, lanes)} {shaped(kind, lanes)}")
    operands = [(kind, integers(width, i)) for i in (0, 1)]

    def high(x: int, y: int) -> int:
        return x * y >> width

    for name, reference in {"UMulExtended": high, "SMulExtended": as_signed(high, width)}.items():
        code = f"$both = Op{name} %halves $a $b\n$r = OpCompositeExtract $T $both 1"
        s.check(name, kind, code, operands, reference, lanes)


def float_conversions(s: Sheet, width: int, form: Format, lanes: int) -> None:
    kind = integer(width)
    tie = (1 << (width - 2)) + (1 << max(width - 3 - form.digits, 0)) if width > 2 else 0
    a = (kind, [*integers(width)[:-2], tie, tie + 1])
    check = partial(s.check, lanes=lanes)
    check("to " + form.name, form.name, "OpConvertUToF", [a], lambda x: form.bits(Fraction(x)))
    check(
        "signed to " + form.name,
        form.name,
        "OpConvertSToF",
        [a],
        as_signed(lambda x: form.bits(Fraction(x)), width),
    )
    for opcode, read in (("OpConvertFToU", int), ("OpConvertFToS", partial(signed, width=width))):
        floats = [form.bits(Fraction(read(x)) * Fraction(7, 8), "RTZ") for x in a[1]]
        check(opcode, kind, opcode, [(form.name, floats)], lambda x: int(form.value(x)))


def built_ins(s: Sheet, width: int, lanes: int) -> None:
    kind, sign = integer(width), partial(as_signed, width=width)
    a, b = (kind, integers(width)), (kind, integers(width, 1))
    unary: dict[str, Reference] = {
        "s_abs": sign(abs),
        "popcount": int.bit_count,
        "clz": lambda x: width - x.bit_length(),
        "ctz": lambda x: (x & -x).bit_length() - 1 if x else width,
    }
    binary: dict[str, Reference] = {
        "s_min": sign(min),
        "u_max": max,
        "s_abs_diff": sign(lambda x, y: abs(x - y)),
        "u_add_sat": lambda x, y: clamp(x + y, width, False),
        "u_sub_sat": lambda x, y: clamp(x - y, width, False),
        "s_add_sat": sign(lambda x, y: clamp(x + y, width, True)),
        "s_sub_sat": sign(lambda x, y: clamp(x - y, width, True)),
        "rotate": lambda x, n: x << n % width | x >> (width - n % width),
    }
    for name, function in (unary | binary).items():
        s.check(name, kind, f"OpExtInst {name}", [a] if name in unary else [a, b], function, lanes)


def bit_instructions(s: Sheet, width: int, lanes: int) -> None:
    kind = integer(width)
    a, b = (kind, integers(width)), (kind, integers(width, 1))
    s.check("reverse", kind, "OpBitReverse", [a], lambda x: int(f"{x:0{width}b}"[::-1], 2), lanes)

    # These are scalars beside a vector too, so each lane's rows get the same ones.
    counts = [[0, width, 1, row % (width + 1)][row % 4] for row in range(ROWS)]
    offsets = [
        row * 5 % (width - n + 1) if row % 8 > 1 else width - n for row, n in enumerate(counts)
    ]
    field = f"{s.input('uint', offsets)} {s.input('uchar', counts)}"
    back = -7 * (lanes - 1)
    where = [
        ("uint", [values[(row + back) % ROWS] for row in range(ROWS)])
        for values in (offsets, counts)
    ]

    def extract(x: int, _: int, at: int, n: int) -> int:
        return (x >> at) % (1 << n)

    references: dict[str, Reference] = {
        "UExtract $T $a": extract,
        "SExtract $T $a": lambda x, y, at, n: n and signed(extract(x, y, at, n), n),
        "Insert $T $a $b": lambda x, y, at, n: x ^ (extract(x, y, at, n) ^ y % (1 << n)) << at,
    }
    for code, reference in references.items():
        s.check(
            code.split()[0],
            kind,
            f"$r = OpBitField{code} {field}",
            [a, b, *where],
            reference,
            lanes,
        )


def memory(s: Sheet, width: int) -> None:
    """Sizes as in LLVM: a value takes its own bytes, in a slot of the next power of two."""
    kind, size = integer(width), (width + 7) // 8
    slot = 1 << (size - 1).bit_length()
    a, whole = (kind, integers(width)), ("u128", integers(128, 2))
    fill = "$wide = OpBitcast %global_u128 $scratch\nOpStore $wide $b\n"
    fill += "$bytes = OpBitcast %global_uchar $scratch\n"
    fill += f"$at = OpInBoundsPtrAccessChain %global_uchar $bytes %uint_{min(1, 16 - size)}\n"
    fill += f"$p = OpBitcast %global_{kind} $at\n"
    shift = 8 * min(1, 16 - size)
    s.check("load", kind, fill + "$r = OpLoad $T $p Aligned 1", [a, whole], lambda _, w: w >> shift)
    if width % 8 == 0:  # else the rest of the last byte is unspecified
        mask = ((1 << width) - 1) << shift
        store = "OpStore $p $a Aligned 1\n$r = OpLoad $T $wide"
        s.check("store", "u128", fill + store, [a, whole], lambda x, w: w & ~mask | x << shift)
    s.globals.append(f"%record{width} = OpTypeStruct %uchar %{kind} %uchar")
    offset = f"""$p = OpBitcast %global_record{width} $scratch
        $q = OpPtrAccessChain %global_uchar $p %uint_1 %uint_2
        $from = OpConvertPtrToU $T $p
        $to = OpConvertPtrToU $T $q
        $r = OpISub $T $to $from"""
    s.check("offset", "ulong", offset, [a], lambda _: 3 * min(slot, 8) + 2 * slot)


def flow(s: Sheet, width: int) -> None:
    kind, values = integer(width), integers(width)
    a, b = (kind, values), (kind, integers(width, 1))
    s.functions.append(f"""%twice{width} = OpFunction %{kind} DontInline %fn_{kind}__{kind}
        %given{width} = OpFunctionParameter %{kind}
        %start{width} = OpLabel
        %sum{width} = OpIAdd %{kind} %given{width} %given{width}
        OpReturnValue %sum{width}
        OpFunctionEnd""")
    ones = (1 << width) - 1
    case = " ".join(f"!{ones >> at & 0xFFFFFFFF}" for at in range(0, width, 32))
    code = f"""$v = OpVariable %private_{kind} Function
        OpStore $v $b
        OpSwitch $a $other {case} $same
        $same = OpLabel
        $called = OpFunctionCall $T %twice{width} $b
        OpBranch $join
        $other = OpLabel
        $loaded = OpLoad $T $v
        OpBranch $join
        $join = OpLabel
        $r = OpPhi $T $called $same $loaded $other"""
    s.check("switch, call and phi", kind, code, [a, b], lambda x, y: 2 * y if x == ones else y)


def bitcasts(s: Sheet) -> None:
    for lane, lanes in ((4, 8), (12, 4), (16, 3), (32, 4), (48, 2), (8, 3), (24, 2), (64, 2)):
        whole, vector = integer(lane * lanes), shaped(integer(lane), lanes)
        order = " ".join(map(str, [*range(1, lanes), 0]))
        code = f"""$v = OpBitcast {vector} $a
            $turned = OpVectorShuffle {vector} $v $v {order}
            $r = OpBitcast $T $turned"""
        turn = partial(lambda x, low, rest: x >> low | x << rest, low=lane, rest=lane * (lanes - 1))
        s.check(f"through {vector}", whole, code, [(whole, integers(lane * lanes))], turn)
    packed = """$p = OpBitcast %global_ulong $scratch
        OpStore $p $a
        $q = OpBitcast %global_v4u12 $scratch
        $v = OpLoad %v4u12 $q
        $w = OpVectorShuffle %v4u12 $v $v 1 2 3 0
        OpStore $q $w
        $r = OpLoad $T $p"""
    s.check(
        "packed vector",
        "ulong",
        packed,
        [("ulong", integers(64))],
        lambda x: x >> 48 << 48 | x % (1 << 48) >> 12 | x % 4096 << 36,
    )
    mask = """$lanes = OpBitcast %v4bool $a
        $turned = OpVectorShuffle %v4bool $lanes $lanes 1 2 3 0
        $r = OpBitcast $T $turned"""
    s.check("mask", "u4", mask, [("u4", integers(4))], lambda x: x >> 1 | x << 3)
    dynamic = """$v = OpCompositeInsert %v2u128 $a %null_v2u128 0
        $w = OpVectorInsertDynamic %v2u128 $v $b $c
        $r = OpVectorExtractDynamic $T $w $d"""
    operands = [("u128", integers(128, i)) for i in (0, 1)]
    operands += [("u3", [row >> i & 1 for row in range(ROWS)]) for i in (0, 1)]
    s.check(
        "dynamic lanes", "u128", dynamic, operands, lambda x, y, i, j: y if i == j else x * (1 - j)
    )


def dot_products(s: Sheet) -> None:
    for name, signs in {"SDot": (1, 1), "UDot": (0, 0), "SUDot": (1, 0)}.items():
        for lane, result, packed in ((8, 32, True), (8, 32, False), (8, 64, True), (16, 64, False)):

            def dot(x: int, y: int, lane: int = lane, signs: tuple[int, int] = signs) -> int:
                def part(value: int, at: int, is_signed: int) -> int:
                    bits = (value >> at * lane) % (1 << lane)
                    return signed(bits, lane) if is_signed else bits

                return sum(part(x, at, signs[0]) * part(y, at, signs[1]) for at in range(4))

            def saturated(
                x: int,
                y: int,
                z: int,
                n: int = result,
                sign: bool = bool(signs[0]),
                dot: Callable[[int, int], int] = dot,
            ) -> int:
                return clamp(dot(x, y) + (signed(z, n) if sign else z), n, sign)

            operands = [(integer(4 * lane), integers(4 * lane, i)) for i in (0, 1)]
            cast = "".join(f"${v}4 = OpBitcast %v4{integer(lane)} ${v}\n" for v in "ab")
            both, form = ("$a $b", "PackedVectorFormat4x8Bit") if packed else ("$a4 $b4", "")
            s.check(name, integer(result), f"{cast}$r = Op{name} $T {both} {form}", operands, dot)
            code = f"{cast}$r = Op{name}AccSat $T {both} $c {form}"
            start = (integer(result), integers(result, 2))
            s.check(name + "AccSat", integer(result), code, [*operands, start], saturated)


def odd_sheet(width: int, lanes: int) -> Sheet:
    s = Sheet(f"odd-{shaped(integer(width), lanes)[1:]}", ODD_BITS)
    arithmetic(s, width, lanes)
    extended_products(s, width, lanes)
    built_ins(s, width, lanes)
    bit_instructions(s, width, lanes)
    for form in (FLOAT, DOUBLE):
        float_conversions(s, width, form, lanes)
    if lanes == 1:
        memory(s, width)
        flow(s, width)
    return s


def sheets(every_width: bool) -> Iterator[Sheet]:
    shapes = [(3, 1), (24, 1), (56, 1), (100, 1), (128, 1), (12, 3)]
    if every_width:
        shapes = [(width, 1) for width in range(1, 129) if width not in (8, 16, 32, 64)]
        shapes += [(1, 4), (4, 8), (12, 3), (24, 2), (40, 4), (72, 2), (128, 2)]
    for width, lanes in shapes:
        yield odd_sheet(width, lanes)
    bitcasts(casts := Sheet("odd-bitcasts", ODD_WIDTHS))
    bits = Sheet("bit-instructions", BITS)
    for width in (8, 16, 32, 64):
        for lanes in (1, 3):
            bit_instructions(bits, width, lanes)
    dot_products(dots := Sheet("dot-products", DOT))
    yield from (casts, bits, dots)
