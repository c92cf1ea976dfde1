"""Kernels as graphs of blocks over mutable registers, which are easy to make up and to run."""

from dataclasses import dataclass, field

BOOL, VOID = 1, 0  # as widths


@dataclass(frozen=True)
class Memory:
    name: str
    storage: str
    length: int = 0
    width: int = 32

    def __getitem__(self, index: "Operand") -> "Expression":
        return Expression("Load", self.width, (convert(index, 64),), memory=self)

    def store(self, index: "Operand", value: "Operand") -> "Expression":
        operands = convert(index, 64), convert(value, self.width)
        return Expression("Store", VOID, operands, memory=self)

    def atomic(self, operation: str, index: "Operand", value: "Operand") -> "Expression":
        operands = convert(index, 64), convert(value, self.width)
        return Expression("Atomic", self.width, operands, operation, self)


IN, OUT = Memory("in", "CrossWorkgroup"), Memory("out", "CrossWorkgroup")


@dataclass(slots=True, eq=False)
class Expression:
    """Arithmetic is unsigned, wraps, and takes the width of its left operand."""

    operation: str
    width: int
    operands: tuple["Expression", ...] = ()
    detail: str = ""  # a constant's value, or the name of a register, built-in, callee or variant
    memory: Memory | None = None

    def apply(self, operation: str, other: "Operand") -> "Expression":
        return Expression(operation, self.width, (self, convert(other, self.width)))

    def compare(self, operation: str, other: "Operand") -> "Expression":
        return Expression(operation, BOOL, (self, convert(other, self.width)))

    def select(self, if_true: "Expression", if_false: "Operand") -> "Expression":
        operands = self, if_true, convert(if_false, if_true.width)
        return Expression("Select", if_true.width, operands)

    def __add__(self, other: "Operand") -> "Expression":
        return self.apply("IAdd", other)

    def __sub__(self, other: "Operand") -> "Expression":
        return self.apply("ISub", other)

    def __mul__(self, other: "Operand") -> "Expression":
        return self.apply("IMul", other)

    def __floordiv__(self, other: "Operand") -> "Expression":
        return self.apply("UDiv", other)

    def __mod__(self, other: "Operand") -> "Expression":
        return self.apply("UMod", other)

    def __and__(self, other: "Operand") -> "Expression":
        return self.apply("LogicalAnd" if self.width == BOOL else "BitwiseAnd", other)

    def __or__(self, other: "Operand") -> "Expression":
        return self.apply("BitwiseOr", other)

    def __xor__(self, other: "Operand") -> "Expression":
        return self.apply("BitwiseXor", other)

    def __rshift__(self, other: "Operand") -> "Expression":
        return self.apply("ShiftRightLogical", other)

    def __lt__(self, other: "Operand") -> "Expression":
        return self.compare("ULessThan", other)

    def equals(self, other: "Operand") -> "Expression":
        return self.compare("IEqual", other)

    def differs(self, other: "Operand") -> "Expression":
        return self.compare("INotEqual", other)


Operand = Expression | int


def convert(value: Operand, width: int = 32) -> Expression:
    if isinstance(value, int):
        return Expression("Constant", width, detail=str(value % (1 << width)))
    if value.width == BOOL != width:
        return value.select(convert(1, width), 0)
    return value if value.width == width else Expression("UConvert", width, (value,))


def register(name: str, width: int = 32) -> Expression:
    return Expression("Register", width, detail=name)


def built_in(name: str) -> Expression:
    """The first dimension, of those that have three."""
    return Expression("BuiltIn", 32 if "ubgroup" in name else 64, detail=name)


def barrier(scope: str = "Workgroup") -> Expression:
    return Expression("Barrier", VOID, detail=scope)


@dataclass(eq=False)
class Block:
    """Returns if it has no targets. With a selector, `targets[0]` is for true, or the default of a
    switch whose cases count from 0."""

    name: str
    statements: list[tuple[Expression | None, Expression]] = field(default_factory=list)
    selector: Expression | None = None
    targets: list["Block"] = field(default_factory=list)
    result: Expression | None = None


@dataclass
class Function:
    """The first is the kernel, `k`. Each also takes the two buffers."""

    name: str
    parameters: list[Expression]
    entry: Block
    control: str = "None"
    private: list[Memory] = field(default_factory=list)  # start as zeros

    def blocks(self) -> list[Block]:
        """Those that can be reached, in reverse postorder."""
        order: list[Block] = []
        seen = set()

        def visit(block: Block) -> None:
            seen.add(block)
            for target in reversed(block.targets):
                if target not in seen:
                    visit(target)
            order.append(block)

        visit(self.entry)
        return order[::-1]


@dataclass
class Program:
    local_size: int
    group_count: int
    functions: list[Function] = field(default_factory=list)

    @property
    def launch(self) -> str:
        return f"bits {self.local_size * self.group_count} {self.local_size}"
