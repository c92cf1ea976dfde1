"""The state of a kernel while it is being made up, and random values to compute with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

from ..steps import Steps
from .ir import (
    IN,
    OUT,
    Block,
    Expression,
    Function,
    Memory,
    Operand,
    Program,
    built_in,
    convert,
    register,
)

ROW = 256  # words of a buffer: one for each work-item of the largest launch
PLAIN_ROWS, ROWS = 8, 64

# These hold one value for the whole group wherever the place is uniform.
UNIFORM = [register("u0"), register("u1")]
DIVERGENT = [register("v0"), register("v1"), register("v2")]
ARGUMENT = register("n")


@dataclass(frozen=True)
class Place:
    """Where a statement stands."""

    is_uniform: bool = True  # the whole group gets here, or none of it
    may_return: bool = True
    repeats: bool = False
    exits: tuple[Block, ...] = ()
    counters: tuple[Expression, ...] = ()
    depth: int = 0


@dataclass(frozen=True)
class Step:
    name: str
    rng: Random
    place: Place


Statement = Callable[["Builder", Step], None]


@dataclass(frozen=True)
class Choice:
    statement: Statement
    weight: float
    synchronises: bool = False
    nests: bool = False


@dataclass
class Kernel:
    """What all the functions of a program share."""

    steps: Steps
    program: Program
    choices: list[Choice]
    is_wild: bool
    max_depth: int
    odd_width: int
    helpers: set[str] = field(default_factory=set)
    numbers: Iterator[int] = field(default_factory=count)
    rows: Iterator[int] = field(default_factory=lambda: iter(range(PLAIN_ROWS, ROWS)))


class Builder:
    """Appends to one function."""

    def __init__(
        self, kernel: Kernel, name: str, parameters: list[Expression], synchronises: bool
    ) -> None:
        self.kernel, self.synchronises = kernel, synchronises
        self.size = kernel.program.local_size
        self.block = self.new_block()
        self.function = Function(name, parameters, self.block)
        kernel.program.functions.append(self.function)
        self.shared_return: Block | None = None
        ids = [built_in(name) for name in ("GlobalInvocationId", "LocalInvocationId")]
        if kernel.steps.random(name + " ids").random() < 0.7:  # or else read at each use
            ids = [self.temporary(value) for value in ids]
        self.global_id, self.local_id = ids
        self.group_id = built_in("WorkgroupId")

    # ---- Code ----

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self.kernel.numbers)}"

    def new_block(self) -> Block:
        return Block(self.fresh("b"))

    def local_array(self, length: int) -> Memory:
        return Memory(self.fresh("tile"), "Workgroup", length)

    def do(self, effect: Expression) -> None:
        self.block.statements.append((None, effect))

    def assign(self, target: Expression, value: Operand) -> None:
        self.block.statements.append((target, convert(value, target.width)))

    def temporary(self, value: Operand) -> Expression:
        target = register(self.fresh("t"), 32 if isinstance(value, int) else value.width)
        self.assign(target, value)
        return target

    def own_word(self, row: int) -> Expression:
        return self.global_id + ROW * row if row else self.global_id

    def end(self, selector: Expression | None, targets: list[Block], then: Block) -> None:
        self.block.selector, self.block.targets = selector, targets
        self.block = then

    def enter(self, block: Block) -> None:
        self.end(None, [block], block)

    def leave_if(self, condition: Expression, target: Block) -> None:
        rest = self.new_block()
        self.end(condition, [target, rest], rest)

    def leave_unless(self, condition: Expression, target: Block) -> None:
        rest = self.new_block()
        self.end(condition, [rest, target], rest)

    @contextmanager
    def only_if(self, condition: Expression) -> Iterator[None]:
        join = self.new_block()
        self.leave_unless(condition, join)
        yield
        self.enter(join)

    @contextmanager
    def loop_while(self, condition: Expression) -> Iterator[None]:
        header, done = self.new_block(), self.new_block()
        self.enter(header)
        self.leave_unless(condition, done)
        yield
        self.end(None, [header], done)

    def finish(self) -> None:
        """Gives out the registers and returns. What follows cannot be reached."""
        if self.shared_return:
            self.end(None, [self.shared_return], self.new_block())
            return
        if self.function.name == "k":
            for row, value in enumerate([*DIVERGENT, UNIFORM[0] * 5 + UNIFORM[1]]):
                if self.kernel.steps.keeps(f"result{row}"):
                    self.do(OUT.store(self.own_word(row), value))
        else:
            self.block.result = DIVERGENT[0] + DIVERGENT[1] * 3 + (DIVERGENT[2] ^ UNIFORM[0])
        self.block = self.new_block()

    # ---- Statements ----

    def inside(self, place: Place, is_uniform: bool) -> Place:
        """Work-items that part ways must meet again before the next barrier, so none may jump."""
        if self.synchronises and place.is_uniform and not is_uniform:
            place = replace(place, exits=(), may_return=False)
        return replace(place, is_uniform=place.is_uniform and is_uniform, depth=place.depth + 1)

    def statements(self, name: str, place: Place, amounts: tuple[int, ...] = (1, 1, 2, 3)) -> None:
        may_sync = self.synchronises and place.is_uniform
        choices = [
            choice
            for choice in self.kernel.choices
            if (may_sync or not choice.synchronises)
            and (place.depth < self.kernel.max_depth or not choice.nests)
        ]
        weights = [c.weight * (2 * 0.5**place.depth if c.nests else 1) for c in choices]
        amount = self.kernel.steps.random(name + " amount").choice(amounts)
        for step, rng in self.kernel.steps.each(name, amount):
            rng.choices(choices, weights)[0].statement(self, Step(step, rng, place))

    # ---- Values ----

    def uniform_value(self, step: Step) -> Expression:
        rng, k = step.rng, step.rng.randrange(64)
        if rng.random() < 0.12:  # only at run time
            first = self.global_id - self.local_id
            return IN[rng.choice([first, self.global_id // self.size, self.local_id >> 6]) + k]
        if step.place.counters and step.place.is_uniform and rng.random() < 0.3:
            return IN[self.group_id + k] + rng.choice(step.place.counters)
        sizes = built_in(rng.choice(["WorkgroupSize", "NumWorkgroups", "GlobalSize"]))
        loads = [IN[self.group_id + k], IN[self.group_id + k], IN[k]]
        others = [*UNIFORM, ARGUMENT + k, self.group_id + k, rng.choice([sizes + k, ARGUMENT])]
        return convert(rng.choice(loads + others))

    def divergent_value(self, step: Step) -> Expression:
        load = IN[self.own_word(step.rng.randrange(32))]
        return convert(step.rng.choice([load, load, *DIVERGENT, self.local_id, self.global_id]))

    def value(self, step: Step, is_uniform: bool) -> Expression:
        return self.uniform_value(step) if is_uniform else self.divergent_value(step)

    def condition(self, step: Step, is_uniform: bool) -> Expression:
        rng = step.rng
        if is_uniform and rng.random() < 0.06:  # a bounds check that everyone passes
            return self.local_id < self.uniform_value(step) % 4 + self.size
        if not is_uniform and rng.random() < 0.3:
            bound = rng.randrange(1, self.size)
            local, whole = self.local_id, self.global_id
            return rng.choice([local.equals(0), local.differs(0), local < bound, whole < bound * 3])
        value = self.value(step, is_uniform)
        return rng.choice([(value & 1).equals(0), (value & 2).differs(0), value % 5 < 3])
