"""Random SPIR-V in shapes that no producer emits, and the same computation in C.

Each value is written in both languages under one name. The C side declares its variables at the
top of the function, so a phi is an assignment at the end of each path.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from .spirv_types import UCHAR, UINT, UINT2, UINT4, ULONG, WIDTHS, Declarations, Type
from .steps import Steps

Step = Callable[[Random, str], None]


@dataclass
class Body:
    """A function under construction."""

    variables: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    c_variables: list[str] = field(default_factory=list)
    c: list[str] = field(default_factory=list)
    values: list[tuple[str, Type]] = field(default_factory=list)  # those that dominate this point
    label: str = ""


class Generator:
    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self.d = Declarations()
        self.types = [self.d.random_aggregate(steps.random(f"type{i}")) for i in range(2)]
        self.body = Body()
        self.functions: list[str] = []
        self.c_functions: list[str] = []
        self.interface = ["%global_id", "%local_id"]
        self.capabilities = {
            "Addresses",
            "Linkage",
            "Kernel",
            "Int8",
            "Int16",
            "Int64",
            "SubgroupDispatch",
        }
        self.extensions: set[str] = set()
        self.count = 0

    # ---- Writing ----

    def fresh(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def raw(self, operation: str, type_id: str, operands: str) -> str:
        name = self.fresh()
        self.body.code.append(f"%{name} = {operation} {type_id} {operands}")
        return "%" + name

    def declare(self, kind: Type, name: str = "") -> str:
        name = name or self.fresh()
        self.body.c_variables.append(f"{kind.name} {name};")
        self.body.values.append((name, kind))
        return name

    def value(self, kind: Type, operation: str, operands: str, c: str) -> str:
        name = self.declare(kind)
        self.body.code.append(f"%{name} = {operation} %{kind.name} {operands}")
        self.body.c.append(f"{name} = {c};")
        return name

    def start(self, label: str) -> None:
        self.body.code.append(f"%{label} = OpLabel")
        self.body.label = label

    def resize(self, name: str, source: Type, kind: Type) -> str:
        return name if source == kind else self.value(kind, "OpUConvert", f"%{name}", name)

    def remainder(self, rng: Random, modulus: int) -> str:
        x = self.pick(rng, UINT)
        return self.value(UINT, "OpUMod", f"%{x} {self.d.number(modulus)}", f"{x} % {modulus}")

    def pick(self, rng: Random, kind: Type) -> str:
        known = [name for name, other in self.body.values if other == kind]
        if known and (kind == UINT or rng.random() < 0.85):
            return rng.choice(known[-4:])
        if kind in WIDTHS:
            return self.resize(self.pick(rng, UINT), UINT, kind)
        return self.make(rng, kind)

    def condition(self, rng: Random) -> tuple[str, str]:
        bit = self.remainder(rng, 3)
        return self.raw("OpINotEqual", "%bool", f"%{bit} {self.d.number(0)}"), bit

    def make(self, rng: Random, kind: Type) -> str:
        if len(kind.members) < 5 and rng.random() < 0.4:
            parts = [self.pick(rng, member) for member in kind.members]
            braces = "{{%s}}" if kind.kind == "array" else "{%s}"
            c = f"({kind.name})" + braces % ", ".join(parts)
            return self.value(kind, "OpCompositeConstruct", " ".join("%" + p for p in parts), c)
        if rng.random() < 0.15:
            null = self.d.declare(f"null_{kind.name}", f"OpConstantNull %{kind.name}")
            return self.value(kind, "OpCopyObject", null, f"({kind.name}){{0}}")
        slot = self.remainder(rng, 256)
        words = self.value(UINT, "OpIMul", f"%{slot} {self.d.number(4)}", f"{slot} * 4")
        address = self.raw("OpPtrAccessChain", "%CrossWorkgroup_uint", f"%in %{words}")
        pointer = self.raw("OpBitcast", self.d.pointer("CrossWorkgroup", kind.name), address)
        access = rng.choice(["", "Aligned 16", "Aligned 4", "Volatile|Aligned 16"])
        self.body.values[-2:] = []
        return self.value(kind, "OpLoad", f"{pointer} {access}", f"*({kind.name} *)(in + {words})")

    def leaf(self, rng: Random, name: str, kind: Type) -> str:
        indices, path, leaf = kind.random_path(rng)
        if indices:
            name = self.value(leaf, "OpCompositeExtract", f"%{name}{indices}", name + path)
        return self.resize(name, leaf, UINT)

    def variable(self, kind: Type) -> str:
        name = self.fresh()
        pointer = self.d.pointer("Function", kind.name)
        self.body.variables.append(f"%{name} = OpVariable {pointer} Function")
        return "%" + name

    # ---- Steps ----

    def insert(self, rng: Random, _: str) -> None:
        kind = rng.choice(self.types)
        indices, path, leaf = kind.random_path(rng)
        old, member = self.pick(rng, kind), self.pick(rng, leaf)
        new = self.value(kind, "OpCompositeInsert", f"%{member} %{old}{indices}", old)
        self.body.c.append(f"{new}{path} = {member};")

    def extract(self, rng: Random, _: str) -> None:
        kind = rng.choice(self.types)
        whole, index = self.pick(rng, kind), rng.randrange(len(kind.members))
        member = kind.members[index]
        part = self.value(
            member, "OpCompositeExtract", f"%{whole} {index}", whole + kind.c_member(index)
        )
        self.leaf(rng, part, member)

    def select(self, rng: Random, _: str) -> None:
        kind = rng.choice(self.types)
        a, b, (test, c) = self.pick(rng, kind), self.pick(rng, kind), self.condition(rng)
        self.value(kind, "OpSelect", f"{test} %{a} %{b}", f"{c} ? {a} : {b}")

    def copy(self, rng: Random, _: str) -> None:
        kind = rng.choice(self.types)
        value, first, second = self.pick(rng, kind), self.variable(kind), self.variable(kind)
        self.body.code += [f"OpStore {first} %{value}", f"OpCopyMemory {second} {first}"]
        loaded = self.value(kind, "OpLoad", second, value)
        if kind.kind == "struct":
            twin = self.d.struct(kind.members, rng.random() < 0.2)
            fields = ", ".join(f"{loaded}.m{i}" for i in range(len(kind.members)))
            copy = self.value(twin, "OpCopyLogical", f"%{loaded}", f"({twin.name}){{{fields}}}")
            self.leaf(rng, copy, twin)

    def wide(self, rng: Random, _: str) -> None:
        kind = rng.choice(list(WIDTHS))
        a, b, width = self.pick(rng, kind), self.pick(rng, kind), WIDTHS[kind]
        signed = f"(__int128)(int{width}_t)"
        operation, low, high = rng.choice([
            ("OpIAddCarry", f"{a} + {b}", f"({kind.name})({a} + {b}) < {a}"),
            ("OpISubBorrow", f"{a} - {b}", f"{a} < {b}"),
            ("OpUMulExtended", f"1UL * {a} * {b}", f"(unsigned __int128){a} * {b} >> {width}"),
            ("OpSMulExtended", f"1UL * {a} * {b}", f"{signed}{a} * {signed}{b} >> {width}"),
        ])  # fmt: skip
        pair = self.d.struct((kind, kind))
        result = self.value(pair, operation, f"%{a} %{b}", f"({pair.name}){{{low}, {high}}}")
        self.leaf(rng, result, pair)

    def widths(self, rng: Random, _: str) -> None:
        kind, other = rng.sample(list(WIDTHS), 2)
        x, amount = self.pick(rng, kind), self.resize(self.remainder(rng, 8), UINT, other)
        shifted = self.value(kind, "OpShiftRightLogical", f"%{x} %{amount}", f"{x} >> {amount}")
        count = self.value(other, "OpBitCount", f"%{shifted}", f"__builtin_popcountl({shifted})")
        self.resize(count, other, UINT)

    def vector(self, rng: Random, _: str) -> None:
        a, middle, b = self.pick(rng, UINT), self.pick(rng, UINT2), self.pick(rng, UINT)
        c = f"(uint4){{{a}, {middle}[0], {middle}[1], {b}}}"
        self.leaf(rng, self.value(UINT4, "OpCompositeConstruct", f"%{a} %{middle} %{b}", c), UINT4)

    def modulo(self, rng: Random, _: str) -> None:
        a, b = self.pick(rng, UINT), self.pick(rng, UINT)
        odd = self.value(UINT, "OpBitwiseOr", f"%{b} {self.d.number(1)}", f"{b} | 1")
        narrow = [self.resize(name, UINT, UCHAR) for name in (a, odd)]
        x, y = (self.raw("OpConvertSToF", "%float", "%" + name) for name in narrow)
        i, j = (f"(int8_t){name}" for name in narrow)
        operation, c = rng.choice(
            [("OpFRem", f"{i} % {j}"), ("OpFMod", f"({i} % {j} + {j}) % {j}")]
        )
        self.value(UINT, "OpConvertFToS", self.raw(operation, "%float", f"{x} {y}"), c)

    def pointers(self, rng: Random, _: str) -> None:
        kind = rng.choice(self.types)
        pointer = self.d.pointer("CrossWorkgroup", kind.name)
        base = self.raw("OpBitcast", pointer, "%in")
        i, j = self.remainder(rng, 4), self.remainder(rng, 4)
        p, q = (self.raw("OpPtrAccessChain", pointer, f"{base} %{n}") for n in (i, j))
        difference = self.value(UINT, "OpPtrDiff", f"{p} {q}", f"{i} - {j}")
        same = self.raw("OpPtrEqual", "%bool", f"{p} {q}")
        self.value(
            UINT, "OpSelect", f"{same} %{i} %{difference}", f"{i} == {j} ? {i} : {difference}"
        )

    def table(self, rng: Random, _: str) -> None:
        """A private table read from its end, through a byte array and a negative narrow index."""
        kind = self.d.array(self.d.array(UINT, 8), 1)
        value, variable = self.make(rng, kind), self.variable(kind)
        self.body.code.append(f"OpStore {variable} %{value}")
        zero, back = self.remainder(rng, 1), self.remainder(rng, 8)
        word = self.d.pointer("Function", "uint")
        last = self.raw("OpInBoundsAccessChain", word, f"{variable} %{zero} {self.d.number(7)}")
        chunk = self.d.array(UCHAR, 4)
        chunk = self.d.struct((chunk,)) if rng.random() < 0.5 else chunk
        chunks = self.d.pointer("Function", chunk.name)
        index = self.raw("OpSNegate", "%uchar", "%" + self.resize(back, UINT, UCHAR))
        step = self.raw(
            "OpPtrAccessChain", chunks, f"{self.raw('OpBitcast', chunks, last)} {index}"
        )
        self.value(UINT, "OpLoad", self.raw("OpBitcast", word, step), f"{value}.e[0].e[7 - {back}]")

    def exchange(self, rng: Random, _: str) -> None:
        kind = rng.choice(self.types)
        value, shared, row = self.pick(rng, kind), self.fresh(), self.d.array(kind, 32)
        self.d.declare(shared, f"OpVariable {self.d.pointer('Workgroup', row.name)} Workgroup")
        self.interface.append("%" + shared)
        pointer, group = self.d.pointer("Workgroup", kind.name), self.d.number(2)
        barrier = f"OpControlBarrier {group} {group} {self.d.number(272)}"
        own = self.raw("OpAccessChain", pointer, f"%{shared} %l")
        self.body.code += [f"OpStore {own} %{value}", barrier]
        self.body.c.append(f"static {kind.name} {shared}[32]; {shared}[l] = {value}; barrier(0);")
        peer = self.raw("OpBitwiseXor", "%ulong", f"%l {self.d.number(1, ULONG)}")
        other = self.raw("OpAccessChain", pointer, f"%{shared} {peer}")
        self.value(kind, "OpLoad", other, f"{shared}[l ^ 1]")
        self.body.code += [barrier, f"OpStore {own} %{value}"]
        self.body.c.append("barrier(0);")

    def arm(self, name: str, kind: Type, result: str) -> str:
        """Some steps, then a value for a phi. What they define goes out of scope."""
        known = len(self.body.values)
        self.run(name, 2)
        value = self.pick(self.steps.random(name), kind)
        self.body.c.append(f"{result} = {value};")
        del self.body.values[known:]
        return f"%{value} %{self.body.label}"

    def branch(self, rng: Random, name: str) -> None:
        kind = rng.choice([*self.types, UINT])
        early, selector = self.pick(rng, kind), self.remainder(rng, 5)
        result, left, right, join = (self.fresh() for _ in range(4))
        entries = [f"%{early} %{self.body.label}"]
        self.body.code.append(f"OpSwitch %{selector} %{right} 0 %{join} 1 %{left} 3 %{join}")
        self.body.c.append(f"{result} = {early};")
        for label, side, test in ((left, "a", "== 1"), (right, "b", "% 2 == 0 && " + selector)):
            self.start(label)
            self.body.c.append(f"if ({selector} {test}) {{")
            entries.append(self.arm(name + side, kind, result))
            self.body.code.append(f"OpBranch %{join}")
            self.body.c.append("}")
        self.start(join)
        self.body.code.append(
            f"%{self.declare(kind, result)} = OpPhi %{kind.name} {' '.join(entries)}"
        )

    def loop(self, rng: Random, name: str) -> None:
        """Two phis that shift along, which shows copies made in the wrong order."""
        kind = rng.choice(self.types)
        first, second, trips = self.pick(rng, kind), self.pick(rng, kind), self.remainder(rng, 4)
        before, (head, done, i, following, carried) = (
            self.body.label,
            (self.fresh() for _ in range(5)),
        )
        a, b = self.declare(kind), self.declare(kind)
        self.body.code.append(f"OpBranch %{head}")
        self.start(head)
        phis_at = len(self.body.code)
        self.body.c.append(f"{a} = {first}; {b} = {second}; for (uint {i} = 0;; {i}++) {{")
        self.body.c.append(f"{kind.name} {carried};")
        entry = self.arm(name + "a", kind, carried)
        self.body.c.append(f"if ({i} == {trips}) break; {b} = {a}; {a} = {carried}; }}")
        latch = self.body.label
        self.body.code[phis_at:phis_at] = [
            f"%{i} = OpPhi %uint {self.d.number(0)} %{before} %{following} %{latch}",
            f"%{a} = OpPhi %{kind.name} %{first} %{before} {entry}",
            f"%{b} = OpPhi %{kind.name} %{second} %{before} %{a} %{latch}",
        ]
        self.body.code.append(f"%{following} = OpIAdd %uint %{i} {self.d.number(1)}")
        more = self.raw("OpULessThan", "%bool", f"%{i} %{trips}")
        self.body.code.append(f"OpBranchConditional {more} %{head} %{done}")
        self.start(done)

    def call(self, rng: Random, name: str) -> None:
        kind, taken = rng.choice(self.types), rng.choice(self.types)
        arguments = [self.pick(rng, taken), self.pick(rng, UINT)]
        function, caller, self.body = self.fresh(), self.body, Body()
        value, word, entry, early, late = (self.fresh() for _ in range(5))
        self.body.values += [(value, taken), (word, UINT)]
        self.body.label = entry
        test, c = self.condition(rng)
        self.body.code.append(f"OpBranchConditional {test} %{early} %{late}")
        self.body.c.append(f"{kind.name} result;")
        for label, side, opening in ((early, "a", f"if ({c}) {{"), (late, "b", "else {")):
            self.start(label)
            self.body.c.append(opening)
            self.body.code.append(
                "OpReturnValue " + self.arm(name + side, kind, "result").split()[0]
            )
            self.body.c.append("}")

        types = f"%{kind.name} %{taken.name} %uint %CrossWorkgroup_uint"
        signature = self.d.declare(f"fn_{kind.name}_{taken.name}", f"OpTypeFunction {types}")
        if rng.random() < 0.3:
            self.d.decorations.append(
                f'OpDecorate %{function} LinkageAttributes "{function}" Export'
            )
        lines = [
            f"%{function} = OpFunction %{kind.name} {rng.choice(['None', 'DontInline'])} {signature}",
            f"%{value} = OpFunctionParameter %{taken.name}",
            f"%{word} = OpFunctionParameter %uint",
            "%in = OpFunctionParameter %CrossWorkgroup_uint",
            f"%{entry} = OpLabel",
            *self.body.variables,
            *self.body.code,
            "OpFunctionEnd",
        ]
        self.functions.append(
            "\n".join(lines)
            .replace("%in ", f"%{function}_in ")
            .replace("%in\n", f"%{function}_in\n")
        )
        self.c_functions += [
            f"static {kind.name} {function}({taken.name} {value}, uint {word}, const uint *in) {{",
            *self.body.c_variables,
            *self.body.c,
            "return result; }",
        ]
        self.body = caller
        operands = f"%{function} %{arguments[0]} %{arguments[1]} %in"
        self.value(kind, "OpFunctionCall", operands, f"{function}({', '.join(arguments)}, in)")

    def choices(self, parent: str) -> list[Step]:
        choices: list[Step] = [
            *[self.insert] * 3, self.extract, self.select, self.copy, self.wide, self.wide,
            self.widths, self.vector, self.modulo, self.pointers, self.table,
        ]  # fmt: skip
        if parent.count(".") < 2:
            choices += [self.branch, self.loop, self.call] * (1 if parent else 3)
        if not parent:
            choices += [self.exchange] * 2
        return choices

    def run(self, parent: str, count: int) -> None:
        for name, rng in self.steps.each(parent, count):
            rng.choice(self.choices(parent))(rng, name)

    # ---- The kernel ----

    def finish(self) -> None:
        """Stores some of each recent value."""
        rng = self.steps.random("finish")
        for number, (name, kind) in enumerate([*self.body.values[-8:] * 3]):
            word = self.leaf(rng, name, kind)
            index = self.raw("OpIAdd", "%ulong", f"%g {self.d.number(512 * number, ULONG)}")
            address = self.raw("OpPtrAccessChain", "%CrossWorkgroup_uint", f"%out {index}")
            self.body.code.append(f"OpStore {address} %{word}")
            self.body.c.append(f"out[g + {512 * number}] = {word};")


def generate(steps: Steps) -> tuple[str, str]:
    return write_kernel(Generator(steps))


def write_kernel(g: Generator) -> tuple[str, str]:
    """SPIR-V 1.4 assembly, and C."""
    rng = g.steps.random("kernel")
    words, ids = g.d.pointer("CrossWorkgroup", "uint"), g.d.pointer("Input", "ids")
    g.d.declare("kernel", f"OpTypeFunction %void {words} {words}")
    g.body.label = "entry"
    for short, name in (("g", "global"), ("l", "local")):
        g.d.declare(f"{name}_id", f"OpVariable {ids} Input")
        g.d.decorations.append(f"OpDecorate %{name}_id BuiltIn {name.title()}InvocationId")
        vector = g.raw("OpLoad", "%ids", f"%{name}_id")
        g.body.code.append(f"%{short} = OpCompositeExtract %ulong {vector} 0")
    g.value(UINT, "OpLoad", g.raw("OpPtrAccessChain", words, "%in %g"), "in[g]")
    g.run("", rng.randint(3, 6))
    g.finish()

    assembly = [
        *(f"OpCapability {name}" for name in sorted(g.capabilities)),
        *(f'OpExtension "{name}"' for name in sorted(g.extensions)),
        '%opencl = OpExtInstImport "OpenCL.std"',
        "OpMemoryModel Physical64 OpenCL",
        f'OpEntryPoint Kernel %k "k" {" ".join(g.interface)}',
        *(["OpExecutionMode %k SubgroupSize 8"] if rng.random() < 0.3 else []),
        *g.d.decorations,
        *(f"%{name} = {text}" for name, text in g.d.globals.items()),
        *g.functions,
        "%k = OpFunction %void None %kernel",
        *(f"%{name} = OpFunctionParameter {words}" for name in ("out", "in")),
        "%entry = OpLabel",
        *g.body.variables,
        *g.body.code,
        "OpReturn\nOpFunctionEnd\n",
    ]
    c = [
        *g.d.c,
        *g.c_functions,
        "static void k(uint *out, const uint *in) {",
        "ulong g = get_global_id(0), l = get_local_id(0);",
        *g.body.c_variables,
        *g.body.c,
        "}\n",
    ]
    return "\n".join(assembly), "\n".join(c)
