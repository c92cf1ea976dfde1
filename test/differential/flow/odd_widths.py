"""Integers of a width that only SPV_INTEL_arbitrary_precision_integers has."""

from .builder import DIVERGENT, Builder, Step
from .ir import VOID, Expression, Memory, convert

WIDTHS = [12, 24, 33, 48]


def odd_value(b: Builder, step: Step) -> Expression:
    """With bits set all the way up."""
    value = convert(b.value(step, step.rng.random() < 0.2), b.kernel.odd_width)
    return value * 0x9E3779B1 if step.rng.random() < 0.7 else value


def fold_in(b: Builder, step: Step, value: Expression) -> None:
    target, wide = step.rng.choice(DIVERGENT), b.temporary(convert(value, 64))
    b.assign(target, target * 3 + (wide ^ (wide >> 32)))


def arithmetic(b: Builder, step: Step) -> None:
    x, y = b.temporary(odd_value(b, step)), b.temporary(odd_value(b, step) | 1)
    value = step.rng.choice([
        x * y + x,
        (x - y) >> 3,
        x // y + x % y,
        x.compare("SLessThan", y).select(x, y),
        Expression("SConvert", 64, (x + y,)),
        (x * y // y).differs(x),  # the test for overflow that an optimizer knows
        x + y < x,
    ])  # fmt: skip
    fold_in(b, step, value)


def wide_arithmetic(b: Builder, step: Step) -> None:
    operation = step.rng.choice(["IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended"])
    fold_in(b, step, odd_value(b, step).apply(operation, odd_value(b, step)))


def carry_across(b: Builder, step: Step) -> None:
    """Keeps a value live across other statements, and through a phi."""
    value = b.temporary(odd_value(b, step))
    with b.only_if(b.condition(step, False)):
        b.assign(value, value * 5 + 1)
    b.statements(step.name + "a", b.inside(step.place, True))
    fold_in(b, step, value)


def copy_table(b: Builder, step: Step) -> None:
    """An element takes more bytes than its width says, which a copy has to know."""
    length = step.rng.choice([3, 70])
    source, copy = (Memory(b.fresh("table"), "Function", length, b.kernel.odd_width) for _ in "ab")
    b.function.private += [source, copy]
    index = b.temporary(b.divergent_value(step) % length)
    b.do(source.store(index, odd_value(b, step)))
    b.do(Expression("Copy", VOID, detail=source.name, memory=copy))
    fold_in(b, step, copy[index] + copy[length - 1])
