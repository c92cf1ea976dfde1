"""Random types for spirv.py, each declared in SPIR-V and in C under one name."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Type:
    name: str
    members: tuple["Type", ...] = ()
    kind: str = "scalar"  # or vector, array, struct

    def c_member(self, index: int) -> str:
        return {"vector": f"[{index}]", "array": f".e[{index}]", "struct": f".m{index}"}[self.kind]

    def random_path(self, rng: Random) -> tuple[str, str, "Type"]:
        """Indices down to a scalar, in SPIR-V and in C, and that scalar."""
        if not self.members:
            return "", "", self
        index = rng.randrange(len(self.members))
        indices, c_path, leaf = self.members[index].random_path(rng)
        return f" {index}{indices}", self.c_member(index) + c_path, leaf


UCHAR, USHORT, UINT, ULONG = (Type(name) for name in ("uchar", "ushort", "uint", "ulong"))
UINT2, UINT4 = Type("uint2", (UINT,) * 2, "vector"), Type("uint4", (UINT,) * 4, "vector")
WIDTHS = {UCHAR: 8, USHORT: 16, UINT: 32, ULONG: 64}


class Declarations:
    def __init__(self) -> None:
        self.decorations: list[str] = []
        self.globals: dict[str, str] = {"void": "OpTypeVoid", "bool": "OpTypeBool"}
        self.globals |= {kind.name: f"OpTypeInt {width} 0" for kind, width in WIDTHS.items()}
        self.globals |= {f"uint{lanes}": f"OpTypeVector %uint {lanes}" for lanes in (2, 4)}
        self.globals |= {"float": "OpTypeFloat 32", "ids": "OpTypeVector %ulong 3"}
        self.c: list[str] = []

    def declare(self, name: str, text: str) -> str:
        self.globals.setdefault(name, text)
        return "%" + name

    def number(self, value: int, kind: Type = UINT) -> str:
        return self.declare(f"{kind.name}_{value}", f"OpConstant %{kind.name} {value}")

    def pointer(self, storage: str, name: str) -> str:
        return self.declare(f"{storage}_{name}", f"OpTypePointer {storage} %{name}")

    def array(self, element: Type, length: int) -> Type:
        name = f"T{len(self.c)}"
        self.declare(name, f"OpTypeArray %{element.name} {self.number(length)}")
        self.c.append(f"typedef struct {{ {element.name} e[{length}]; }} {name};")
        return Type(name, (element,) * length, "array")

    def struct(self, members: tuple[Type, ...], is_packed: bool = False) -> Type:
        name = f"T{len(self.c)}"
        self.declare(name, "OpTypeStruct " + " ".join("%" + member.name for member in members))
        fields = " ".join(f"{member.name} m{i};" for i, member in enumerate(members))
        packing = "__attribute__((packed))" if is_packed else ""
        self.c.append(f"typedef struct {packing} {{ {fields} }} {name};")
        if is_packed:
            self.decorations.append(f"OpDecorate %{name} CPacked")
        return Type(name, members, "struct")

    def random_aggregate(self, rng: Random, depth: int = 2) -> Type:
        def member() -> Type:
            if depth and rng.random() < 0.35:
                return self.random_aggregate(rng, depth - 1)
            return rng.choice([*WIDTHS, UINT, UINT2, UINT4])

        if rng.random() < 0.08:
            return self.array(rng.choice([UCHAR, UINT]), 70)  # too large to split
        if rng.random() < 0.3:
            return self.array(member(), rng.randint(1, 3))
        return self.struct(tuple(member() for _ in range(rng.randint(1, 3))), rng.random() < 0.3)
