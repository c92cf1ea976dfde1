"""Statements that branch, loop, jump and call."""

from dataclasses import replace

from .builder import ARGUMENT, DIVERGENT, UNIFORM, Builder, Place, Step
from .ir import Block, Expression, convert

HELPER_COUNT = 3


def branch(b: Builder, step: Step) -> None:
    is_uniform = step.rng.random() < 0.5
    place, join, other = b.inside(step.place, is_uniform), b.new_block(), b.new_block()
    b.leave_unless(b.condition(step, is_uniform), other)
    b.statements(step.name + "a", place)
    b.end(None, [join], other)
    if step.rng.random() < 0.45:
        b.statements(step.name + "b", place)
    b.enter(join)


def switch(b: Builder, step: Step) -> None:
    """Several cases may share an arm, go straight to the join, or fall through."""
    rng, is_uniform = step.rng, step.rng.random() < 0.5
    place, join = b.inside(step.place, is_uniform), b.new_block()
    arms = [b.new_block() for _ in range(rng.randint(1, 3))]
    targets = arms + rng.choices([*arms, join, join, *place.exits[-1:]], k=rng.randint(1, 3))
    rng.shuffle(targets)
    b.end(b.value(step, is_uniform) % len(targets), targets, arms[0])
    for number, following in enumerate([*arms[1:], join]):
        b.statements(f"{step.name}c{number}", place, (1, 1, 2))
        b.end(None, [following if rng.random() < 0.25 else join], following)


def counted_loop(b: Builder, step: Step, has_uniform_count: bool, is_uniform: bool) -> None:
    rng, counter = step.rng, b.temporary(0)
    header, latch, done = b.new_block(), b.new_block(), b.new_block()
    place = b.inside(step.place, is_uniform)
    exits = (*(place.exits if b.kernel.is_wild else ()), latch, done, done)
    place = replace(place, repeats=True, exits=exits, counters=(*place.counters, counter))
    trips = b.value(step, has_uniform_count) % rng.choice([3, 4])
    if has_uniform_count and rng.random() < 0.2:
        trips = convert(rng.randint(2, 3))
    if rng.random() < 0.7:  # or else computed again in each iteration, though never above 3
        trips = b.temporary(trips)
    form = rng.choice(["while", "do", "guarded do"])
    if form == "guarded do":
        b.leave_if(trips.equals(0), done)
    b.enter(header)
    if form == "while":
        b.leave_unless(counter < trips, done)
    b.statements(step.name + "a", place)
    b.enter(latch)
    b.assign(counter, counter + 1)
    if form == "while":
        b.end(None, [header], done)
    else:
        b.end(counter < (trips + 1 if form == "do" else trips), [header, done], done)
    if rng.random() < 0.3:
        b.assign(DIVERGENT[1], DIVERGENT[1] + counter)


def loop(b: Builder, step: Step) -> None:
    has_uniform_count = step.rng.random() < 0.6
    counted_loop(b, step, has_uniform_count, has_uniform_count and step.rng.random() < 0.75)


def jump_condition(b: Builder, step: Step) -> Expression:
    must_be_uniform = b.synchronises and step.place.is_uniform
    return b.condition(step, must_be_uniform or step.rng.random() < 0.4)


def jump(b: Builder, step: Step) -> None:
    """A break or a continue, in wild kernels also of an outer construct."""
    if not step.place.exits:
        return
    condition, target = jump_condition(b, step), step.rng.choice(step.place.exits)
    if step.rng.random() < 0.6:
        b.leave_if(condition, target)
        return
    with b.only_if(condition):
        b.statements(step.name + "a", b.inside(step.place, True), (1,))
        b.end(None, [target], b.new_block())


def early_return(b: Builder, step: Step) -> None:
    if not step.place.may_return:
        return
    with b.only_if(jump_condition(b, step) & b.condition(step, True)):
        if step.rng.random() < 0.4 and step.place.depth < b.kernel.max_depth:
            last_statements(b, step.name + "a", step.place)
        if b.function.name == "k" and step.rng.random() < 0.4:
            b.block = b.new_block()  # with nothing stored
        else:
            b.finish()


def last_statements(b: Builder, name: str, place: Place) -> None:
    """No barrier follows in this function, so work-items may return one by one."""
    b.statements(name, replace(b.inside(place, False), exits=(), may_return=True))


def graph(b: Builder, step: Step) -> None:
    """Blocks joined at random, which often makes a loop with several entries. Each edge that goes
    back uses up some fuel."""
    rng, is_uniform = step.rng, step.rng.random() < 0.5
    nodes, done = [b.new_block() for _ in range(rng.randint(2, 5))], b.new_block()
    place = b.inside(step.place, is_uniform)
    place = replace(place, repeats=True, exits=(*place.exits, done))
    fuel, limit = b.temporary(0), rng.randint(2, 5)

    def fork(forward: list[Block], back: list[Block], then: Block) -> None:
        here = replace(step, place=place)
        uniform = is_uniform or rng.random() < 0.3
        if back and rng.random() < 0.55:
            b.assign(fuel, fuel + 1)
            again = (fuel < limit) & b.condition(here, uniform)
            b.end(again, [rng.choice(back), forward[0]], then)
        elif rng.random() < 0.25:
            targets = [forward[0], *rng.choices(forward, k=rng.randint(2, 4))]
            b.end(b.value(here, uniform) % len(targets), targets, then)
        else:
            b.end(b.condition(here, uniform), [forward[0], rng.choice(forward)], then)

    fork(nodes, [], nodes[0])
    for number in range(len(nodes)):
        b.statements(f"{step.name}n{number}", replace(place, depth=place.depth + 1), (0, 1, 1, 2))
        forward = [*nodes[number + 1 :], done]
        fork(forward, nodes[: number + 1], forward[0])


def function_body(b: Builder, place: Place, amounts: tuple[int, ...]) -> None:
    name = b.function.name
    rng = b.kernel.steps.random(name + " body")
    shared_return = b.shared_return = b.new_block() if rng.random() < 0.5 else None
    b.statements(name, place, amounts)
    if b.synchronises and rng.random() < 0.4:
        last_statements(b, name + "z", place)
    if shared_return:
        b.enter(shared_return)
        b.shared_return = None
    b.finish()


def define_helper(caller: Builder, name: str, synchronises: bool) -> None:
    b = Builder(caller.kernel, name, [ARGUMENT, DIVERGENT[0]], synchronises)
    b.function.control = b.kernel.steps.random(name).choice(["None"] * 4 + ["Inline", "DontInline"])
    b.assign(UNIFORM[0], ARGUMENT)
    b.assign(UNIFORM[1], 7)
    b.assign(DIVERGENT[1], b.local_id)
    b.assign(DIVERGENT[2], 1)
    function_body(b, Place(repeats=True, depth=1), (1, 2, 3))


def call(b: Builder, step: Step) -> None:
    """A helper calls only those with a higher number, so there is no recursion."""
    rng = step.rng
    first = 0 if b.function.name == "k" else int(b.function.name[-1]) + 1
    if first == HELPER_COUNT:
        return
    synchronises = b.synchronises and step.place.is_uniform and rng.random() < 0.7
    name = f"{'sync' if synchronises else 'plain'}{rng.randrange(first, HELPER_COUNT)}"
    if name not in b.kernel.helpers:
        b.kernel.helpers.add(name)
        define_helper(b, name, synchronises)
    arguments = b.value(step, synchronises or rng.random() < 0.7), b.divergent_value(step)
    b.assign(rng.choice(DIVERGENT), Expression("Call", 32, arguments, name))
