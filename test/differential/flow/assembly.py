"""Writes a program as SPIR-V assembly."""

from dataclasses import dataclass

from .declarations import Declarations
from .ir import BOOL, VOID, Block, Expression, Function, Memory, Program
from .ssa import Definitions

VERSION = "1.2"
SCOPES = {"CrossWorkgroup": 1, "Workgroup": 2, "Subgroup": 3}
SEQUENTIAL_LOCAL, LOCAL_MEM_FENCE = 0x110, 1
PAIR_OPERATIONS = ("IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended")

BUILT_IN_SPELLINGS = ["Input", "linked Input", "CrossWorkgroup", "OpenCL C", "SPIR-V function"]
BARRIER_SPELLINGS = ["OpControlBarrier", "barrier", "work_group_barrier", "__spirv_ControlBarrier"]
OPENCL_C_NAMES = {
    "GlobalInvocationId": "get_global_id",
    "LocalInvocationId": "get_local_id",
    "WorkgroupId": "get_group_id",
    "WorkgroupSize": "get_local_size",
    "NumWorkgroups": "get_num_groups",
    "GlobalSize": "get_global_size",
    "SubgroupSize": "get_sub_group_size",
    "SubgroupMaxSize": "get_max_sub_group_size",
    "NumSubgroups": "get_num_sub_groups",
    "SubgroupId": "get_sub_group_id",
    "SubgroupLocalInvocationId": "get_sub_group_local_id",
}


@dataclass(frozen=True)
class Style:
    """Choices that do not change what a program computes."""

    built_ins: str = BUILT_IN_SPELLINGS[0]
    barriers: str = BARRIER_SPELLINGS[0]
    has_phis: bool = True  # or else a variable for each register, as at -O0


def mangle(name: str, parameters: str) -> str:
    return f"_Z{len(name)}{name}{parameters}"


class FunctionWriter:
    def __init__(self, function: Function, module: Declarations, style: Style) -> None:
        self.function, self.module, self.style = function, module, style
        self.blocks = function.blocks()
        self.definitions = Definitions(self.blocks)
        self.variables: dict[str, str] = {}
        self.code: dict[Block, list[list[str]]] = {block: [] for block in self.blocks}
        self.block = function.entry
        self.count = 0

    def emit(self, *words: str) -> str:
        self.code[self.block].append(list(words))
        return ""

    def value(self, operation: str, kind: str, *operands: str) -> str:
        self.count += 1
        name = self.own(str(self.count))
        self.code[self.block].append([name, "= Op" + operation, kind, *operands])
        return name

    def own(self, name: str) -> str:
        return f"%{self.function.name}_{name}"

    def variable(self, name: str, kind: str) -> str:
        self.variables[self.own(name)] = self.module.pointer("Function", kind)
        return self.own(name)

    def call_import(self, symbol: str, width: int, *constants: int) -> str:
        module, result = self.module, self.module.scalar(width)
        callee = module.imported_function(symbol, result, *[module.scalar(32)] * len(constants))
        return self.value("FunctionCall", result, callee, *map(module.constant, constants))

    def built_in(self, name: str, width: int) -> str:
        module, spelling, is_vector = self.module, self.style.built_ins, width == 64
        if not is_vector:
            module.capabilities.add("Groups")
        if spelling in ("OpenCL C", "SPIR-V function"):
            is_c = spelling == "OpenCL C"
            symbol = OPENCL_C_NAMES[name] if is_c else "__spirv_BuiltIn" + name
            if is_vector:
                return self.call_import(mangle(symbol, "j" if is_c else "i"), width, 0)
            return self.call_import(mangle(symbol, "v"), width)

        scalar, variable = module.scalar(width), "%" + name
        kind = module.declare("%ids", f"OpTypeVector {scalar} 3") if is_vector else scalar
        if variable not in module.globals:
            storage = spelling.split()[-1]
            module.declare(variable, f"OpVariable {module.pointer(storage, kind)} {storage}")
            module.decorations.append(f"OpDecorate {variable} BuiltIn {name}")
            module.decorations.append(f"OpDecorate {variable} Constant")
            if storage == "Input":
                module.interface.append(variable)
            if spelling != "Input":
                module.link(variable, "__spirv_BuiltIn" + name)
        loaded = self.value("Load", kind, variable)
        return self.value("CompositeExtract", scalar, loaded, "0") if is_vector else loaded

    def barrier(self, scope: str) -> str:
        spelling, operands = self.style.barriers, (SCOPES[scope], SCOPES[scope], SEQUENTIAL_LOCAL)
        if spelling == "OpControlBarrier":
            return self.emit(spelling, *map(self.module.constant, operands))
        if spelling == "__spirv_ControlBarrier":
            return self.call_import(mangle(spelling, "iii"), VOID, *operands)
        name = spelling if scope == "Workgroup" else "sub_group_barrier"
        return self.call_import(mangle(name, "j"), VOID, LOCAL_MEM_FENCE)

    def collective(self, variant: str, kind: str, operand: str) -> str:
        self.module.capabilities.add("Groups")
        scope = self.module.constant(SCOPES["Subgroup"])
        if variant == "Any":
            return self.value("GroupAny", kind, scope, operand)
        if variant == "Broadcast":
            return self.value("GroupBroadcast", kind, scope, operand, self.module.constant(0))
        return self.value("GroupIAdd", kind, scope, variant, operand)

    def address(self, memory: Memory, index: str) -> str:
        module = self.module
        pointer = module.pointer(memory.storage, module.scalar(memory.width))
        base = self.own(memory.name)
        if memory.storage == "CrossWorkgroup":
            return self.value("InBoundsPtrAccessChain", pointer, base, index)
        if memory.storage == "Workgroup":
            whole = module.pointer("Workgroup", module.array(memory))
            base = module.declare("%" + memory.name, f"OpVariable {whole} Workgroup")
        return self.value("InBoundsPtrAccessChain", pointer, base, module.constant(0, 64), index)

    def access(self, expression: Expression, memory: Memory, operands: list[str]) -> str:
        kind = self.module.scalar(memory.width)
        if expression.operation == "Copy":
            whole = self.value("Load", self.module.array(memory), self.own(expression.detail))
            return self.emit("OpStore", self.own(memory.name), whole)
        address = self.address(memory, operands[0])
        if expression.operation == "Load":
            return self.value("Load", kind, address)
        if expression.operation == "Store":
            return self.emit("OpStore", address, operands[1])
        scope, relaxed = map(self.module.constant, (SCOPES[memory.storage], 0))
        return self.value("Atomic" + expression.detail, kind, address, scope, relaxed, operands[1])

    def evaluate(self, expression: Expression) -> str:
        operation, detail = expression.operation, expression.detail
        if operation == "Constant":
            return self.module.constant(detail, expression.width)
        if operation == "Register" and self.style.has_phis:
            return self.definitions.read(self.block, expression)
        kind = self.module.scalar(expression.width)
        operands = [self.evaluate(operand) for operand in expression.operands]
        if expression.memory:
            return self.access(expression, expression.memory, operands)
        match operation:
            case "Register":
                return self.value("Load", kind, self.variable(detail, kind))
            case "BuiltIn":
                return self.built_in(detail, expression.width)
            case "Barrier":
                return self.barrier(detail)
            case "Collective":
                return self.collective(detail, kind, operands[0])
            case "Call":
                buffers = self.own("out"), self.own("in")
                return self.value("FunctionCall", kind, "%" + detail, *buffers, *operands)
        if operation in PAIR_OPERATIONS:
            pair = self.module.declare(kind + "_pair", f"OpTypeStruct {kind} {kind}")
            return self.value("CompositeExtract", kind, self.value(operation, pair, *operands), "1")
        return self.value(operation, kind, *operands)

    def assign(self, register: Expression, value: str) -> None:
        kind = self.module.scalar(register.width)
        if self.style.has_phis:
            self.definitions.write(self.block, register, value)
        else:
            self.emit("OpStore", self.variable(register.detail, kind), value)

    def write_block(self, block: Block) -> None:
        self.block = block
        for target, expression in block.statements:
            value = self.evaluate(expression)
            if target:
                self.assign(target, value)
        labels = ["%" + target.name for target in block.targets]
        if block.result:
            self.emit("OpReturnValue", self.evaluate(block.result))
        elif not block.selector:
            self.emit("OpBranch" if labels else "OpReturn", *labels)
        elif block.selector.width == BOOL:
            self.emit("OpBranchConditional", self.evaluate(block.selector), *labels)
        else:
            cases = (f"{number} {label}" for number, label in enumerate(labels[1:]))
            self.emit("OpSwitch", self.evaluate(block.selector), labels[0], *cases)

    def lines(self) -> list[str]:
        function, module = self.function, self.module
        word = module.scalar(32)
        parameters = dict.fromkeys(("out", "in"), module.pointer("CrossWorkgroup", word))
        for parameter in function.parameters:
            parameters["given_" + parameter.detail] = word
            self.assign(parameter, self.own("given_" + parameter.detail))
        for memory in function.private:
            array = module.array(memory)
            zeros = module.declare(array + "_null", f"OpConstantNull {array}")
            self.emit("OpStore", self.variable(memory.name, array), zeros)
        for block in self.blocks:
            self.write_block(block)

        result = module.scalar(VOID) if function.name == "k" else word
        signature = module.signature(result, *parameters.values())
        lines = [f"%{function.name} = OpFunction {result} {function.control} {signature}"]
        lines += (f"{self.own(name)} = OpFunctionParameter {t}" for name, t in parameters.items())
        phis, resolve = self.definitions.place_phis(), self.definitions.resolve
        for block in self.blocks:
            lines.append(f"%{block.name} = OpLabel")
            if block is function.entry:
                lines += (f"  {v} = OpVariable {t} Function" for v, t in self.variables.items())
            lines += ("  " + " ".join(map(resolve, w)) for w in phis[block] + self.code[block])
        return [*lines, "OpFunctionEnd"]


def write_assembly(program: Program, style: Style) -> str:
    module = Declarations()
    bodies = [FunctionWriter(function, module, style).lines() for function in program.functions]
    return "\n".join([*module.lines(), *(line for body in bodies for line in body), ""])
