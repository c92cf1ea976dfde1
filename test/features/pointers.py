"""Atomics, untyped pointers, freeze and OpSizeOf."""

import operator
from collections.abc import Callable, Iterator
from functools import partial

from rules.shapes import UNTYPED

from .numbers import DOUBLE, FLOAT, HALF, ROWS, Format, integer, integers, signed
from .sheet import Sheet

POISON = 'OpCapability PoisonFreezeKHR\nOpExtension "SPV_KHR_poison_freeze"'
RELAXED = "%uint_1 %uint_0"  # at the scope of the device


def float_atomics_head(*widths: int) -> str:
    names = [f"AtomicFloat{width}{kind}EXT" for width in widths for kind in ("Add", "MinMax")]
    extensions = ["float_add", "float_min_max"] + ["float16_add"] * (16 in widths)
    lines = [f"OpCapability {name}" for name in names]
    return "\n".join(lines + [f'OpExtension "SPV_EXT_shader_atomic_{name}"' for name in extensions])


def in_each_place(
    s: Sheet, kind: str, width: int, code: str, values: list[int], total: Callable[[list[int]], int]
) -> None:
    """The work-items share the elements of one word, each its own by its id."""
    count = 64 // width
    place = f"""$first = OpBitcast %global_{kind} $word
        $index = OpUMod %ulong %id %ulong_{count}
        $p = OpInBoundsPtrAccessChain %global_{kind} $first $index
        $old = {code}"""
    word = sum(total(values[at::count]) % (1 << width) << at * width for at in range(count))
    s.check_shared(f"{code.split()[0]} of {kind}", place, [(kind, values)], word)


def float_atomics(s: Sheet, form: Format) -> None:
    values = [form.bits(float(row * 7 % 23 - 11)) for row in range(ROWS)]
    for name, combine in {"Add": sum, "Min": min, "Max": max}.items():
        code = f"OpAtomicF{name}EXT %{form.name} $p {RELAXED} $a"
        total = partial(lambda part, f: form.bits(f([0.0, *map(form.value, part)])), f=combine)
        in_each_place(s, form.name, form.width, code, values, total)
    code = f"""$first = OpBitcast %global_{form.name} $scratch
        $p = OpInBoundsPtrAccessChain %global_{form.name} $first %uint_1
        OpStore $p $a
        $old = OpAtomicFMaxEXT $T $p {RELAXED} $b
        $r = OpAtomicFAddEXT $T $p {RELAXED} $old"""
    operands = [(form.name, values), (form.name, values[::-1])]
    s.check("old value", form.name, code, operands, lambda *both: max(both, key=form.value))


def small_integer_atomics(s: Sheet, width: int) -> None:
    kind, values = integer(width), integers(width)
    totals: dict[str, Callable[[list[int]], int]] = {
        "IAdd": sum,
        "UMax": max,
        "SMin": lambda part: min(0, *(signed(value, width) for value in part)),
    }
    for name, total in totals.items():
        in_each_place(s, kind, width, f"OpAtomic{name} %{kind} $p {RELAXED} $a", values, total)
    code = f"""$first = OpBitcast %global_{kind} $scratch
        $p = OpInBoundsPtrAccessChain %global_{kind} $first %uint_3
        OpAtomicStore $p {RELAXED} $a
        $old = OpAtomicCompareExchange $T $p {RELAXED} %uint_0 %{kind}_9 $b
        $r = OpAtomicLoad $T $p {RELAXED}"""
    operands = [(kind, values), (kind, integers(width, 1))]
    s.check("compare-exchange", kind, code, operands, lambda x, y: 9 if x == y else x)


def local_half(s: Sheet) -> None:
    """A variable that is smaller than the word."""
    s.globals.append("%lone = OpVariable %local_half Workgroup")
    code = """OpStore %lone %half_2
        OpControlBarrier %uint_2 %uint_2 %uint_272
        $old = OpAtomicFAddEXT $T %lone %uint_2 %uint_0 $a
        OpControlBarrier %uint_2 %uint_2 %uint_272
        $r = OpLoad $T %lone"""
    s.check(
        "local sum", "half", code, [("half", [HALF.bits(1.0)] * ROWS)], lambda _: HALF.bits(10.0)
    )


def generic_atomics(s: Sheet) -> None:
    s.globals.append("%counters = OpVariable %local_a64_uint Workgroup")
    s.functions.append(f"""%bump = OpFunction %uint DontInline %fn_uint__generic_uint__uint
        %counter = OpFunctionParameter %generic_uint
        %amount = OpFunctionParameter %uint
        %bump_start = OpLabel
        %before = OpAtomicIAdd %uint %counter {RELAXED} %amount
        OpReturnValue %before
        OpFunctionEnd""")
    a, b = ("uint", integers(32)), ("uint", integers(32, 1))
    places = {
        "global": "OpBitcast %global_uint $scratch",
        "local": "OpInBoundsAccessChain %local_uint %counters %id",
        "private": "OpVariable %private_uint Function",
    }
    uses = {
        "in sight": f"OpAtomicIAdd $T $g {RELAXED} $b",
        "in a callee": "OpFunctionCall $T %bump $g $b",
    }
    for place, pointer in places.items():
        for where, use in uses.items():
            code = f"""$p = {pointer}
                OpStore $p $a
                $g = OpPtrCastToGeneric %generic_uint $p
                $old = {use}
                $new = OpLoad $T $p
                $r = OpBitwiseXor $T $old $new"""
            s.check(f"{place} {where}", "uint", code, [a, b], lambda x, y: x ^ (x + y))
    shared = """$p = OpBitcast %global_uint $word
        $g = OpPtrCastToGeneric %generic_uint $p
        $old = OpFunctionCall %uint %bump $g $a"""
    s.check_shared("contended", shared, [a], sum(a[1]) % (1 << 32))


def untyped(s: Sheet) -> None:
    s.globals.append("""%record = OpTypeStruct %uchar %a4_uint %float
        %primes = OpConstantComposite %a4_uint %uint_2 %uint_3 %uint_5 %uint_7
        %prime_table = OpUntypedVariableKHR %untyped_constant UniformConstant %a4_uint %primes
        %tile = OpUntypedVariableKHR %untyped_local Workgroup %a64_uint""")
    s.functions.append("""%second = OpFunction %untyped_global None %fn_untyped_global__untyped_global
        %base = OpFunctionParameter %untyped_global
        %second_start = OpLabel
        %next = OpUntypedPtrAccessChainKHR %untyped_global %uint %base %uint_1
        OpReturnValue %next
        OpFunctionEnd""")
    a, index = ("uint", integers(32)), ("uint", [row % 4 for row in range(ROWS)])
    checks: dict[str, tuple[str, Callable[[int, int], int]]] = {
        "constant table": (
            """$p = OpUntypedInBoundsAccessChainKHR %untyped_constant %a4_uint %prime_table $b
            $r = OpLoad $T $p""",
            lambda _, i: (2, 3, 5, 7)[i],
        ),
        "struct, then bytes": (
            """$v = OpUntypedVariableKHR %untyped_private Function %record %null_record
            $p = OpUntypedAccessChainKHR %untyped_private %record $v %uint_1 $b
            OpStore $p $a
            $q = OpUntypedPtrAccessChainKHR %untyped_private %uchar $v %uint_8
            $r = OpLoad $T $q""",
            lambda x, i: x * (i == 1),
        ),
        "call, phi and atomic": (
            f"""$p = OpBitcast %untyped_global $scratch
            OpStore $p %ulong_0
            $is_odd = OpINotEqual %bool $b %uint_0
            OpBranchConditional $is_odd $then $else
            $then = OpLabel
            $called = OpFunctionCall %untyped_global %second $p
            OpBranch $join
            $else = OpLabel
            OpBranch $join
            $join = OpLabel
            $q = OpPhi %untyped_global $called $then $p $else
            $old = OpAtomicIAdd $T $q {RELAXED} $a
            $r = OpLoad $T $p""",
            lambda x, i: x * (i == 0),
        ),
        "pointer in memory": (
            """$v = OpUntypedVariableKHR %untyped_private Function %untyped_local
            $p = OpUntypedAccessChainKHR %untyped_local %a64_uint %tile %id
            OpStore $v $p
            $q = OpLoad %untyped_local $v
            $g = OpPtrCastToGeneric %untyped_generic $q
            OpStore $g $a
            $r = OpLoad $T $p""",
            lambda x, _: x,
        ),
        "built-in functions": (
            """$p = OpBitcast %untyped_global $scratch
            $f = OpConvertUToF %float $b
            $digits = OpExtInst %float %cl frexp $f $p
            $both = OpExtInst %v2uint %cl vloadn %ulong_0 $p 2
            $r = OpCompositeExtract $T $both 0""",
            lambda _, i: i.bit_length(),
        ),
    }
    for label, (code, reference) in checks.items():
        s.check(label, "uint", code, [a, index], reference)


def freezes(s: Sheet) -> None:
    a = ("uint", integers(32))
    s.check("defined", "uint", "OpFreezeKHR", [a], int, lanes=2)
    sources = {
        "poison": "$x = OpPoisonKHR $T",
        "a sum with poison": "$p = OpPoisonKHR $T\n$x = OpIAdd $T $p $a",
        "too long a shift": "$x = OpShiftLeftLogical $T $a %uint_40",
        "an empty variable": "$v = OpVariable %private_uint Function\n$x = OpLoad $T $v",
        "an overflow": "$x = OpIAdd $T %uint_2147483647 %uint_1\nOpDecorate $x NoSignedWrap",
    }
    for label, source in sources.items():
        # Whatever $f is, this is $a.
        code = f"{source}\n$f = OpFreezeKHR $T $x\n$sum = OpIAdd $T $a $f\n$r = OpISub $T $sum $f"
        s.check(label, "uint", code, [a], operator.pos)


def sizes(s: Sheet) -> None:
    s.globals.append(
        "%padded = OpTypeStruct %uchar %v3float %ushort\n%tight = OpTypeStruct %uchar %uint"
    )
    s.notes.append("OpDecorate %tight CPacked")
    for kind, size in {"padded": 48, "tight": 5, "a3_v3uchar": 12, "global_uint": 8}.items():
        code = f"$v = OpVariable %private_{kind} Function\n$r = OpSizeOf $T $v"
        s.check(f"size of {kind}", "uint", code, [("uint", [size] * ROWS)], int)


def sheets() -> Iterator[Sheet]:
    for form in (HALF, FLOAT, DOUBLE):
        float_atomics(s := Sheet(f"{form.name}-atomics", float_atomics_head(form.width)), form)
        if form == HALF:
            local_half(s)
        yield s
    small = Sheet("small-integer-atomics")
    for width in (8, 16):
        small_integer_atomics(small, width)
    generic_atomics(generic := Sheet("generic-atomics"))
    untyped(pointers := Sheet("untyped-pointers", UNTYPED))
    freezes(frozen := Sheet("freeze", POISON))
    sizes(frozen)
    yield from (small, generic, pointers, frozen)
