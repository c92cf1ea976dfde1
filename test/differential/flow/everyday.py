"""Plain statements, barriers, and the shapes that ordinary kernels are made of."""

from dataclasses import replace

from .builder import DIVERGENT, PLAIN_ROWS, ROW, UNIFORM, Builder, Step
from .control import counted_loop
from .ir import IN, OUT, Expression, barrier, built_in, convert


def arithmetic(b: Builder, step: Step) -> None:
    rng, k = step.rng, step.rng.randrange(1, 30)
    is_uniform = step.place.is_uniform and rng.random() < 0.3
    target = rng.choice(UNIFORM if is_uniform else DIVERGENT)
    other = b.value(step, is_uniform or rng.random() < 0.4)
    if step.place.counters and rng.random() < 0.3:
        other = rng.choice(step.place.counters)
    chosen = b.condition(step, is_uniform).select(target, k)
    mixed = [target * 3 + k, target * 3 + k, target * 5 + other, (target >> 3) ^ other]
    b.assign(target, rng.choice([*mixed, chosen, convert(k), other]))


def store(b: Builder, step: Step) -> None:
    word = b.own_word(step.rng.randrange(4, PLAIN_ROWS))
    value = step.rng.choice([*DIVERGENT, UNIFORM[0], convert(step.rng.randrange(1, 30))])
    b.do(OUT.store(word, OUT[word] * 3 + value if step.rng.random() < 0.7 else value))


def lone_barrier(b: Builder, _: Step) -> None:
    b.do(barrier())


def unreached_barrier(b: Builder, step: Step) -> None:
    """Legal even where work-items have parted ways, as no word of the input is this small."""
    if b.synchronises:
        word = IN[step.rng.choice([b.group_id, b.global_id])]
        with b.only_if(word < 100):
            b.do(barrier())


def exchange(b: Builder, step: Step) -> None:
    rng, tile, own = step.rng, b.local_array(b.size), b.local_id
    # If it runs again, a second barrier keeps the next store from the last load.
    guard = rng.choice(["before", "after"] + ([] if step.place.repeats else ["none"] * 3))
    if guard == "before":
        b.do(barrier())
    b.do(tile.store(own, b.divergent_value(step)))
    b.do(barrier())
    if guard != "after" and step.place.depth < b.kernel.max_depth and rng.random() < 0.3:
        b.statements(step.name + "a", b.inside(step.place, True), (1,))
    peer = rng.choice([own ^ 1, (own + 3) % b.size, convert(b.size - 1) - own])
    target = rng.choice(DIVERGENT)
    b.assign(target, target * 3 + tile[peer] if rng.random() < 0.5 else tile[peer])
    if guard == "after":
        b.do(barrier())
        if rng.random() < 0.5:  # shows a driver that repeats the load after the barrier
            b.do(tile.store(own, 0))


def broadcast(b: Builder, step: Step) -> None:
    """One work-item's value becomes uniform, and so may decide who reaches a barrier."""
    tile = b.local_array(1)
    with b.only_if(b.local_id.equals(step.rng.choice([0, 0, b.size - 1]))):
        b.do(tile.store(0, b.divergent_value(step)))
    b.do(barrier())
    b.assign(step.rng.choice(UNIFORM), tile[0])
    if step.place.repeats:
        b.do(barrier())


def group_size(b: Builder, step: Step) -> Expression:
    return convert(built_in("WorkgroupSize") if step.rng.random() < 0.6 else b.size)


def tree_reduction(b: Builder, step: Step) -> None:
    tile, own = b.local_array(b.size), convert(b.local_id)
    barrier_leads = step.rng.random() < 0.4
    b.do(tile.store(own, b.divergent_value(step)))
    if not barrier_leads:
        b.do(barrier())
    stride = b.temporary(group_size(b, step) >> 1)
    with b.loop_while(stride.differs(0)):
        if barrier_leads:
            b.do(barrier())
        with b.only_if(own < stride):
            b.do(tile.store(own, tile[own] + tile[own + stride]))
        if not barrier_leads:
            b.do(barrier())
        b.assign(stride, stride >> 1)
    if barrier_leads or step.rng.random() < 0.5:
        with b.only_if(own.equals(0)):
            b.assign(DIVERGENT[0], tile[0])
    else:
        b.assign(UNIFORM[0], tile[0])
    if step.place.repeats:
        b.do(barrier())


def scan(b: Builder, step: Step) -> None:
    tile, own, total = b.local_array(b.size), convert(b.local_id), step.rng.choice(DIVERGENT)
    offset = b.temporary(1)
    with b.loop_while(offset < group_size(b, step)):
        b.do(tile.store(own, total))
        b.do(barrier())
        with b.only_if(offset < own + 1):
            b.assign(total, total + tile[own - offset])
        b.do(barrier())
        b.assign(offset, offset * 2)


def tiled_product(b: Builder, step: Step) -> None:
    tile, total = b.local_array(b.size), step.rng.choice(DIVERGENT)
    outer, tiles = b.temporary(0), b.temporary(b.uniform_value(step) % 3 + 1)
    with b.loop_while(outer < tiles):
        b.do(tile.store(b.local_id, IN[b.global_id + outer * ROW]))
        b.do(barrier())
        inner = b.temporary(0)
        with b.loop_while(inner < (group_size(b, step) if b.size < 16 else 4)):
            b.assign(total, total + tile[inner] * IN[b.local_id + inner])
            b.assign(inner, inner + 1)
        b.do(barrier())
        b.assign(outer, outer + 1)


def strided_loop(b: Builder, step: Step) -> None:
    """Over the whole grid or over one group."""
    rng, program = step.rng, b.kernel.program
    start, stride, size = rng.choice([
        (b.global_id, "GlobalSize", b.size * program.group_count),
        (b.local_id, "WorkgroupSize", b.size),
    ])  # fmt: skip
    index, total = b.temporary(convert(start, rng.choice([32, 64]))), rng.choice(DIVERGENT)
    end = b.temporary(b.uniform_value(step) % (2 * size) + size // 2)
    with b.loop_while(index < end):
        b.assign(total, total * 3 + IN[index])
        place = replace(b.inside(step.place, False), repeats=True)
        b.statements(step.name + "a", place, (0, 0, 1))
        b.assign(index, index + built_in(stride))


def uniform_loop_in_divergent_code(b: Builder, step: Step) -> None:
    place = replace(b.inside(step.place, False), repeats=True)
    if step.rng.random() < 0.5:
        with b.only_if(b.condition(step, False)):
            counted_loop(b, replace(step, place=place), True, True)
        return
    left = b.temporary(b.divergent_value(step) % 4)
    with b.loop_while(left.differs(0)):
        counted_loop(b, replace(step, place=place), True, True)
        b.assign(left, left - 1)


def divergent_then_uniform_loop(b: Builder, step: Step) -> None:
    counted_loop(b, replace(step, name=step.name + "d"), False, False)
    counted_loop(b, replace(step, name=step.name + "u"), True, True)
