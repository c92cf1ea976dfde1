"""The reference: translates a program to Python, in which each work-item is a generator that
yields at barriers and collectives."""

import struct
from collections import defaultdict
from collections.abc import Callable, Generator
from functools import cache
from itertools import accumulate
from typing import Any

from .ir import BOOL, Block, Expression, Function, Program

WORDS, SCALAR_ARGUMENT = 16384, 11  # as in tools/opencl/launch.c

Arrival = tuple[int, str, int]  # which instruction, its variant, and the work-item's operand
WorkItem = Generator[Arrival, int | None, None]

TEMPLATES = {
    "Constant": "{detail}",
    "Register": "{detail}",
    "BuiltIn": "ids['{detail}']",
    "IAdd": "({0} + {1} & {mask})",
    "ISub": "({0} - {1} & {mask})",
    "IMul": "({0} * {1} & {mask})",
    "UDiv": "({0} // {1})",
    "UMod": "({0} % {1})",
    "BitwiseAnd": "({0} & {1})",
    "LogicalAnd": "({0} & {1})",
    "BitwiseOr": "({0} | {1})",
    "BitwiseXor": "({0} ^ {1})",
    "ShiftRightLogical": "({0} >> {1})",
    "ULessThan": "({0} < {1})",
    "SLessThan": "(signed({0}, {bits}) < signed({1}, {bits}))",
    "IEqual": "({0} == {1})",
    "INotEqual": "({0} != {1})",
    "Select": "({2}, {1})[{0}]",
    "UConvert": "({0} & {mask})",
    "SConvert": "(signed({0}, {bits}) & {mask})",
    "IAddCarry": "({0} + {1} >> {bits})",
    "ISubBorrow": "int({0} < {1})",
    "UMulExtended": "({0} * {1} >> {bits})",
    "SMulExtended": "(signed({0}, {bits}) * signed({1}, {bits}) >> {bits} & {mask})",
    "Load": "{memory}[{0}]",
    "Store": "{memory}.__setitem__({0}, {1})",
    "Copy": "{memory}.update(private_{detail})",
    "Atomic": "atomic('{detail}', {memory}, {0}, {1})",
    "Barrier": "(yield {site}, 'Barrier', 0)",
    "Collective": "(yield {site}, '{detail}', {0})",
    "Call": "(yield from {detail}(ids, memory, {0}, {1}))",
}

ATOMICS: dict[str, Callable[[int, int], int]] = {
    "IAdd": lambda old, value: (old + value) % 2**32,
    "ISub": lambda old, value: (old - value) % 2**32,
    "Or": lambda old, value: old | value,
    "Xor": lambda old, value: old ^ value,
    "UMax": max,
    "Exchange": lambda _, value: value,
}

COLLECTIVES: dict[str, Callable[[list[int]], list[int]]] = {
    "Barrier": lambda values: values,
    "Broadcast": lambda values: [values[0]] * len(values),
    "Reduce": lambda values: [sum(values) % 2**32] * len(values),
    "ExclusiveScan": lambda values: [total % 2**32 for total in accumulate([0, *values[:-1]])],
    "Any": lambda values: [any(values)] * len(values),
}


def signed(value: int, width: int) -> int:
    return value - (value >> (width - 1) << width)


def atomic(operation: str, memory: dict[int, int], index: int, value: int) -> int:
    old = memory[index]
    memory[index] = ATOMICS[operation](old, value)
    return old


def translate(expression: Expression) -> str:
    memory, operands = expression.memory, expression.operands
    place = "private_{}" if memory and memory.storage == "Function" else "memory['{}']"
    return TEMPLATES[expression.operation].format(
        *map(translate, operands),
        detail=expression.detail,
        mask=(1 << expression.width) - 1,
        bits=operands[0].width if operands else 0,
        memory=place.format(memory.name) if memory else "",
        site=id(expression),
    )


def translate_exit(block: Block) -> str:
    names = [target.name for target in block.targets]
    if not names:
        return f"return {translate(block.result) if block.result else ''}"
    if not block.selector:
        return f"block = {names[0]!r}"
    if block.selector.width == BOOL:
        return f"block = {names[0]!r} if {translate(block.selector)} else {names[1]!r}"
    return f"block = {dict(enumerate(names[1:]))}.get({translate(block.selector)}, {names[0]!r})"


def translate_function(function: Function) -> str:
    lines = [
        f"def {function.name}(ids, memory, {', '.join(map(translate, function.parameters))}):",
        " yield from ()",
        *(f" private_{m.name} = dict.fromkeys(range({m.length}), 0)" for m in function.private),
        f" block = {function.entry.name!r}",
        " while True:",
    ]
    for block in function.blocks():
        lines.append(f"  if block == {block.name!r}:")
        for target, value in block.statements:
            lines.append(f"   {target.detail if target else '_'} = {translate(value)}")
        lines.append("   " + translate_exit(block))
    return "\n".join(lines)


@cache
def input_words() -> list[int]:
    state, words = 1, []
    for _ in range(WORDS):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        words.append(state >> 32)
    return words


def run_group(items: list[WorkItem], sub_group_size: int, order: int) -> None:
    replies: list[int | None] = [None] * len(items)
    while True:
        arrivals: list[Arrival] = [(0, "", 0)] * len(items)
        for index in range(len(items))[::order]:
            try:
                arrivals[index] = items[index].send(replies[index])
            except StopIteration:
                continue
        if len({site for site, _, _ in arrivals}) > 1:
            raise ValueError("the work-items of a group are at different barriers")
        variant, values = arrivals[0][1], [value for _, _, value in arrivals]
        if not variant:
            return
        replies = []
        for start in range(0, len(items), sub_group_size):
            replies += COLLECTIVES[variant](values[start : start + sub_group_size])


def interpret(program: Program, sub_group_size: int = 8, order: int = 1) -> bytes:
    """The output buffer. It must not depend on `sub_group_size`, nor on whether work-items and
    groups run in `order` 1 or -1."""
    names: dict[str, Any] = {"signed": signed, "atomic": atomic}
    exec("\n".join(map(translate_function, program.functions)), names)  # noqa: S102
    size, out = program.local_size, [0] * WORDS
    sub_group_size = min(sub_group_size, size)
    for group in range(program.group_count)[::order]:
        # Local memory starts empty, so that reading a word before writing it is an error.
        memory: dict[str, Any] = defaultdict(dict, {"in": input_words(), "out": out})
        items = []
        for local_id in range(size):
            ids = {
                "GlobalInvocationId": group * size + local_id,
                "LocalInvocationId": local_id,
                "WorkgroupId": group,
                "WorkgroupSize": size,
                "NumWorkgroups": program.group_count,
                "GlobalSize": size * program.group_count,
                "SubgroupSize": sub_group_size,
                "SubgroupMaxSize": sub_group_size,
                "NumSubgroups": size // sub_group_size,
                "SubgroupId": local_id // sub_group_size,
                "SubgroupLocalInvocationId": local_id % sub_group_size,
            }
            arguments = [SCALAR_ARGUMENT] * len(program.functions[0].parameters)
            items.append(names["k"](ids, memory, *arguments))
        run_group(items, sub_group_size, order)
    return struct.pack(f"<{WORDS}I", *out)
