"""Atomics whose effect does not depend on the order of the work-items."""

from .builder import DIVERGENT, ROW, Builder, Step
from .ir import IN, OUT, Expression, barrier, convert

COMMUTATIVE = ["IAdd", "IAdd", "ISub", "Or", "Xor", "UMax"]


def new_row(b: Builder) -> int | None:
    """The first word of a part of the output that no other statement touches."""
    row = next(b.kernel.rows, None)
    return row and row * ROW


def accumulate(b: Builder, step: Step) -> None:
    if row := new_row(b):
        slot = step.rng.choice([convert(0), b.group_id, b.divergent_value(step) % 8])
        b.do(OUT.atomic(step.rng.choice(COMMUTATIVE), slot + row, b.divergent_value(step)))


def read_atomically(b: Builder, step: Step) -> None:
    """The result lands in a register, where later conditions and trip counts find it."""
    rng, row = step.rng, new_row(b)
    if row and rng.random() < 0.5:
        operation = rng.choice([*COMMUTATIVE, "Exchange"])
        b.do(OUT.atomic("Xor", b.global_id + row, IN[b.global_id]))
        value = OUT.atomic(operation, b.global_id + row, b.divergent_value(step))
    else:
        value = IN.atomic(rng.choice(["IAdd", "Or"]), b.own_word(32 + rng.randrange(8)), 0)
    result = b.temporary(value)
    b.assign(rng.choice(DIVERGENT), result)
    if rng.random() < 0.7:
        b.assign(DIVERGENT[0], DIVERGENT[0] + churn(b, step, result))


def churn(b: Builder, step: Step, seed: Expression) -> Expression:
    """A function of `seed`, and of uniform input alone, in which `seed` steers the control flow."""
    rng, value = step.rng, b.temporary(seed)

    def uniform_loop() -> None:
        left = b.temporary(IN[b.group_id + rng.randrange(64)] % 3 + 1)
        with b.loop_while(left.differs(0)):
            b.assign(value, value * 3 + rng.randrange(1, 30))
            b.assign(left, left - 1)

    if rng.random() < 0.5:
        count = b.temporary(0)
        with b.loop_while(count < seed % 3 + rng.randrange(2)):
            uniform_loop()
            b.assign(count, count + 1)
        return value
    side, other, join = b.temporary(0), b.new_block(), b.new_block()
    b.leave_unless((seed & 1).equals(0), other)
    uniform_loop()
    b.assign(side, 5)
    b.end(None, [join], other)
    if rng.random() < 0.7:
        uniform_loop()
    b.assign(side, 9)
    b.enter(join)
    return value + side


def take_ticket(b: Builder, step: Step) -> None:
    """All operands are uniform, but the result is not. Who gets which ticket makes no difference."""
    if row := new_row(b):
        ticket = b.temporary(OUT.atomic("IAdd", b.group_id + row, 1))
        b.do(OUT.atomic("IAdd", b.group_id + (row + 8), churn(b, step, ticket)))


def drain_queue(b: Builder, step: Step) -> None:
    """Work-items take tasks from their group's queue until it is empty."""
    if row := new_row(b):
        take = OUT.atomic("IAdd", b.group_id + row, 1)
        task = b.temporary(take)
        with b.loop_while(task < step.rng.randrange(3, 48)):
            b.do(OUT.store(b.group_id * 48 + task + (row + 8), churn(b, step, task)))
            b.assign(task, take)


def histogram(b: Builder, step: Step) -> None:
    bins = b.local_array(b.size)
    b.do(bins.store(b.local_id, 0))
    b.do(barrier())
    with b.only_if(b.condition(step, step.rng.random() < 0.3)):
        slot = b.divergent_value(step) % b.size
        b.do(bins.atomic(step.rng.choice(COMMUTATIVE), slot, b.divergent_value(step)))
    b.do(barrier())
    b.assign(step.rng.choice(DIVERGENT), bins[b.local_id])
