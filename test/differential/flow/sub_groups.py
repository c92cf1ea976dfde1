"""Sub-group built-ins and operations, in sums that come out the same for any sub-group size that
divides the group's."""

from dataclasses import replace

from .builder import DIVERGENT, UNIFORM, Builder, Step
from .ir import Expression, barrier, built_in, convert

SIZE, MAX_SIZE, COUNT = map(built_in, ("SubgroupSize", "SubgroupMaxSize", "NumSubgroups"))
ID, LANE = built_in("SubgroupId"), built_in("SubgroupLocalInvocationId")


def collective(variant: str, value: Expression) -> Expression:
    return Expression("Collective", value.width, (value,), variant)


def read_ids(b: Builder, step: Step) -> None:
    rng = step.rng
    if step.place.is_uniform and rng.random() < 0.5:
        b.assign(rng.choice(UNIFORM), rng.choice([SIZE, MAX_SIZE]) * COUNT + rng.randrange(30))
    else:
        b.assign(rng.choice(DIVERGENT), ID * rng.choice([SIZE, MAX_SIZE]) + LANE)


def loop_over_size(b: Builder, step: Step) -> None:
    """Its trip count is uniform for a driver that takes the sub-group size or count to be."""
    rng = step.rng
    stride, counter = rng.choice([SIZE, MAX_SIZE, COUNT]), b.temporary(0)
    end = b.temporary(stride * (b.uniform_value(step) % 3 + 1))
    with b.loop_while(counter < end):
        b.assign(DIVERGENT[0], DIVERGENT[0] * 3 + rng.randrange(1, 30))
        b.statements(step.name + "a", replace(b.inside(step.place, True), repeats=True), (0, 1))
        b.assign(counter, counter + stride)


def sub_group_barrier(b: Builder, _: Step) -> None:
    b.do(barrier("Subgroup"))


def operate(b: Builder, step: Step) -> None:
    own, k = convert(b.local_id), b.temporary(b.uniform_value(step) % 16 + 1)
    first = own - LANE
    value = step.rng.choice([
        collective("Broadcast", own * k) + LANE * k,
        collective("ExclusiveScan", k) + first * k,
        collective("Reduce", k) * COUNT + own,
        collective("Reduce", own) * 2 // SIZE + 1 - SIZE + LANE * 2,
        collective("Any", LANE.equals(0) & b.condition(step, True)).select(own, k),
    ])  # fmt: skip
    target = step.rng.choice(DIVERGENT)
    b.assign(target, target * 3 + value)
