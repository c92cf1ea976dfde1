"""What a module holds outside its function bodies."""

from .ir import BOOL, VOID, Memory


class Declarations:
    def __init__(self) -> None:
        self.capabilities = {"Addresses", "Kernel"}
        self.extensions: set[str] = set()
        self.interface: list[str] = []
        self.decorations: list[str] = []
        self.globals: dict[str, str] = {}
        self.imports: dict[str, list[str]] = {}

    def declare(self, name: str, text: str) -> str:
        self.globals.setdefault(name, text)
        return name

    def scalar(self, width: int) -> str:
        name = f"%i{width}" if width != VOID else "%void"
        if name in self.globals:
            return name
        if width in (8, 16, 64):
            self.capabilities.add(f"Int{width}")
        elif width not in (VOID, BOOL, 32):
            self.capabilities.add("ArbitraryPrecisionIntegersINTEL")
            self.extensions.add("SPV_INTEL_arbitrary_precision_integers")
        special = {VOID: "OpTypeVoid", BOOL: "OpTypeBool"}
        return self.declare(name, special.get(width, f"OpTypeInt {width} 0"))

    def constant(self, value: int | str, width: int = 32) -> str:
        return self.declare(f"%i{width}_{value}", f"OpConstant {self.scalar(width)} {value}")

    def pointer(self, storage: str, pointee: str) -> str:
        return self.declare(f"%{storage}_{pointee[1:]}", f"OpTypePointer {storage} {pointee}")

    def array(self, memory: Memory) -> str:
        text = f"OpTypeArray {self.scalar(memory.width)} {self.constant(memory.length)}"
        return self.declare(f"%i{memory.width}x{memory.length}", text)

    def signature(self, *types: str) -> str:
        name = "%fn" + "".join(types).replace("%", "_")
        return self.declare(name, "OpTypeFunction " + " ".join(types))

    def link(self, name: str, symbol: str) -> None:
        self.capabilities.add("Linkage")
        self.decorations.append(f'OpDecorate {name} LinkageAttributes "{symbol}" Import')

    def imported_function(self, symbol: str, result: str, *parameters: str) -> str:
        name = "%" + symbol
        if name not in self.imports:
            self.link(name, symbol)
            self.imports[name] = [
                f"{name} = OpFunction {result} None {self.signature(result, *parameters)}",
                *(f"{name}_{i} = OpFunctionParameter {kind}" for i, kind in enumerate(parameters)),
                "OpFunctionEnd",
            ]
        return name

    def lines(self) -> list[str]:
        return [
            *(f"OpCapability {name}" for name in sorted(self.capabilities)),
            *(f'OpExtension "{name}"' for name in sorted(self.extensions)),
            "OpMemoryModel Physical64 OpenCL",
            " ".join(['OpEntryPoint Kernel %k "k"', *self.interface]),
            *self.decorations,
            *(f"{name} = {text}" for name, text in self.globals.items()),
            *(line for lines in self.imports.values() for line in lines),
        ]
