"""Makes up a whole kernel."""

from ..steps import Steps
from . import control, everyday
from .assembly import Style, write_assembly
from .builder import ARGUMENT, DIVERGENT, UNIFORM, Builder, Choice, Kernel, Place
from .ir import IN, Block, Function, Program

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


def skip_empty_blocks(function: Function) -> None:
    """Makes the critical edges, and the switches with one target twice, that an optimizer leaves."""

    def destination(block: Block) -> Block:
        while not block.statements and len(block.targets) == 1:
            block = block.targets[0]
        return block

    for block in function.blocks():
        block.targets = [destination(target) for target in block.targets]
        if len(set(block.targets)) == 1:
            block.selector, block.targets = None, block.targets[:1]


def generate(steps: Steps) -> tuple[str, Program]:
    """Assembly, and what to interpret."""
    rng = steps.random("kernel")
    program = Program(rng.choice([4, 8, 16, 16, 32, 32, 64]), rng.randint(2, 4))
    is_wild = rng.random() < 0.5
    max_depth = rng.choice([2, 3, 4] if is_wild else [1, 2, 2, 3])
    kernel = Kernel(steps, program, WILD if is_wild else TAME, is_wild, max_depth)
    has_argument, synchronises = rng.random() < 0.6, rng.random() < 0.7
    style = Style(has_phis=rng.random() < 0.88)

    b = Builder(kernel, "k", [ARGUMENT] if has_argument else [], synchronises)
    if not has_argument:
        b.assign(ARGUMENT, IN[0])
    starts = [IN[b.group_id], 1, IN[b.global_id], b.local_id, 1]
    for target, value in zip(UNIFORM + DIVERGENT, starts, strict=True):
        b.assign(target, value)
    control.function_body(b, Place(), (2, 3, 4) if is_wild else (1, 2, 2, 3, 4))
    if rng.random() < 0.75:
        for function in program.functions:
            skip_empty_blocks(function)
    return write_assembly(program, style), program
