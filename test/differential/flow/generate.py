"""Makes up a whole kernel."""

from enum import Flag, auto

from ..steps import Steps
from . import atomics, control, everyday, odd_widths, sub_groups
from .assembly import BARRIER_SPELLINGS, BUILT_IN_SPELLINGS, Style, write_assembly
from .builder import ARGUMENT, DIVERGENT, UNIFORM, Builder, Choice, Kernel, Place
from .cleanup import remove_dead_code, skip_empty_blocks
from .ir import IN, Operand, Program


class Extra(Flag):
    ATOMICS = auto()
    SUB_GROUPS = auto()
    ODD_WIDTHS = auto()
    SPELLINGS = auto()


TAME = [
    Choice(everyday.arithmetic, 8),
    Choice(everyday.store, 3),
    Choice(everyday.lone_barrier, 3, synchronises=True),
    Choice(everyday.exchange, 2.5, synchronises=True),
    Choice(everyday.broadcast, 0.7, synchronises=True),
    Choice(everyday.tree_reduction, 0.8, synchronises=True, nests=True),
    Choice(everyday.scan, 0.3, synchronises=True, nests=True),
    Choice(everyday.tiled_product, 0.3, synchronises=True, nests=True),
    Choice(everyday.strided_loop, 1, nests=True),
    Choice(everyday.uniform_loop_in_divergent_code, 0.8, nests=True),
    Choice(everyday.divergent_then_uniform_loop, 0.6, nests=True),
    Choice(control.branch, 5, nests=True),
    Choice(control.loop, 4, nests=True),
    Choice(control.switch, 0.7, nests=True),
    Choice(control.call, 1, nests=True),
    Choice(control.jump, 2),
    Choice(control.early_return, 0.8),
]
WILD = [
    *TAME,
    Choice(everyday.lone_barrier, 2, synchronises=True),
    Choice(everyday.unreached_barrier, 0.15),
    Choice(control.graph, 5, nests=True),
    Choice(control.switch, 1, nests=True),
    Choice(control.jump, 2),
    Choice(control.early_return, 0.5),
]
EXTRAS = {
    Extra.ATOMICS: [
        Choice(atomics.accumulate, 2),
        Choice(atomics.read_atomically, 4),
        Choice(atomics.take_ticket, 3),
        Choice(atomics.drain_queue, 1.5),
        Choice(atomics.histogram, 1.5, synchronises=True),
    ],
    Extra.SUB_GROUPS: [
        Choice(sub_groups.read_ids, 5),
        Choice(sub_groups.loop_over_size, 4, nests=True),
        Choice(sub_groups.sub_group_barrier, 1.5, synchronises=True),
        Choice(sub_groups.operate, 5, synchronises=True),
    ],
    Extra.ODD_WIDTHS: [
        Choice(odd_widths.arithmetic, 8),
        Choice(odd_widths.wide_arithmetic, 3),
        Choice(odd_widths.carry_across, 3, nests=True),
        Choice(odd_widths.copy_table, 3),
    ],
}


def generate(steps: Steps, extras: Extra) -> tuple[str, Program]:
    """Assembly, and what to interpret."""
    rng = steps.random("kernel")
    program = Program(rng.choice([4, 8, 16, 16, 32, 32, 64]), rng.randint(2, 4))
    if Extra.SUB_GROUPS in extras:  # so that no sub-group is partly filled
        program.local_size = max(program.local_size, 32)
    is_wild = rng.random() < 0.5
    max_depth = rng.choice([2, 3, 4] if is_wild else [1, 2, 2, 3])
    choices = (WILD if is_wild else TAME) + [c for extra in extras for c in EXTRAS.get(extra, [])]
    odd_width = steps.random("width").choice(odd_widths.WIDTHS)
    kernel = Kernel(steps, program, choices, is_wild, max_depth, odd_width)
    has_argument, synchronises = rng.random() < 0.6, rng.random() < 0.7
    style = Style(has_phis=rng.random() < 0.88)
    if Extra.SPELLINGS in extras:
        style = Style(rng.choice(BUILT_IN_SPELLINGS), rng.choice(BARRIER_SPELLINGS), style.has_phis)

    b = Builder(kernel, "k", [ARGUMENT] if has_argument else [], synchronises)
    if not has_argument:
        b.assign(ARGUMENT, IN[0])
    starts: list[Operand] = [IN[b.group_id], 1, IN[b.global_id], b.local_id, 1]
    for target, value in zip(UNIFORM + DIVERGENT, starts, strict=True):
        b.assign(target, value)
    control.function_body(b, Place(), (2, 3, 4) if is_wild else (1, 2, 2, 3, 4))
    keeps_dead_code, keeps_empty_blocks = steps.keeps("dead code"), rng.random() >= 0.75
    for function in program.functions:
        if not keeps_dead_code:
            remove_dead_code(function)
        if not keeps_empty_blocks:
            skip_empty_blocks(function)
    return write_assembly(program, style), program
