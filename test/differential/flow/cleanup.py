"""Edits that keep what a function computes."""

from collections.abc import Iterator

from .ir import Block, Expression, Function

EFFECTS = ("Atomic", "Collective", "Call")  # besides those that give no value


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


def parts(expression: Expression) -> Iterator[Expression]:
    yield expression
    for operand in expression.operands:
        yield from parts(operand)


def remove_dead_code(function: Function) -> None:
    blocks = function.blocks()
    live: set[str] = set()

    def is_needed(target: Expression | None, value: Expression) -> bool:
        has_effect = any(part.operation in EFFECTS for part in parts(value))
        return not target or target.detail in live or has_effect

    count = None
    while count != len(live):
        count = len(live)
        for block in blocks:
            roots = [value for target, value in block.statements if is_needed(target, value)]
            for root in filter(None, [*roots, block.selector, block.result]):
                live.update(part.detail for part in parts(root) if part.operation == "Register")
    for block in blocks:
        block.statements = [statement for statement in block.statements if is_needed(*statement)]
