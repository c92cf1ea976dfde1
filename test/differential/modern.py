"""The kernels of spirv.py, with the extensions and shapes that today's producers emit among them."""

from random import Random

from . import spirv
from .spirv_types import UCHAR, UINT, ULONG
from .steps import Steps

WIDE = "unsigned __int128"
SCRATCH_WORD = 512 * 25  # in `out`, past the results


class Generator(spirv.Generator):
    def use(self, extension: str, *capabilities: str) -> None:
        self.extensions |= {extension} - {""}
        self.capabilities |= set(capabilities)

    def small_float(self, rng: Random, kind: str = "%float") -> tuple[str, str]:
        """A whole number, so that each sum and product is exact."""
        number = self.remainder(rng, 32)
        return self.raw("OpConvertUToF", kind, f"%{number}"), number

    def opencl(self, kind: str, name: str, *operands: str) -> str:
        return self.raw("OpExtInst", kind, f"%opencl {name} {' '.join(operands)}")

    def add_function(self, result: str, control: str, parameters: list[str], *code: str) -> str:
        """In `code`, $ starts the function's own names, and $0, $1 are its parameters."""
        name, types = self.fresh(), " ".join([result, *parameters])
        signature = self.d.declare(
            "fn" + types.replace("%", "_").replace(" ", ""), f"OpTypeFunction {types}"
        )
        lines = [
            f"%{name} = OpFunction {result} {control} {signature}",
            *(f"${i} = OpFunctionParameter {kind}" for i, kind in enumerate(parameters)),
            "$entry = OpLabel",
            *code,
            "OpFunctionEnd",
        ]
        self.functions.append("\n".join(lines).replace("$", f"%{name}_"))
        return "%" + name

    # ---- Features ----

    def untyped(self, rng: Random, _: str) -> None:
        self.use("SPV_KHR_untyped_pointers", "UntypedPointersKHR")
        kind, variable = rng.choice(self.types), "%" + self.fresh()
        private = self.d.declare("untyped", "OpTypeUntypedPointerKHR Function")
        self.body.variables.append(
            f"{variable} = OpUntypedVariableKHR {private} Function %{kind.name}"
        )
        value, (indices, path, leaf) = self.pick(rng, kind), kind.random_path(rng)
        self.body.code.append(f"OpStore {variable} %{value}")
        steps = " ".join(self.d.number(int(index)) for index in indices.split())
        member = self.raw("OpUntypedAccessChainKHR", private, f"%{kind.name} {variable} {steps}")
        self.resize(self.value(leaf, "OpLoad", f"{member} Aligned 1", value + path), leaf, UINT)

        shared = self.d.declare("untyped_global", "OpTypeUntypedPointerKHR CrossWorkgroup")
        base, index = self.raw("OpBitcast", shared, "%in"), self.remainder(rng, 999)
        byte = self.raw("OpUntypedPtrAccessChainKHR", shared, f"%uchar {base} %{index}")
        test, c = self.condition(rng)
        chosen = self.raw("OpSelect", shared, f"{test} {byte} {base}")
        self.value(UCHAR, "OpLoad", chosen, f"((uchar *)in)[{c} ? {index} : 0]")

    def odd_integers(self, rng: Random, _: str) -> None:
        self.use("SPV_INTEL_arbitrary_precision_integers", "ArbitraryPrecisionIntegersINTEL")
        width = rng.choice([3, 12, 24, 33, 48, 65, 96, 127, 128])
        odd, mask = (
            self.d.declare(f"i{width}", f"OpTypeInt {width} 0"),
            f"~({WIDE})0 >> {128 - width}",
        )
        a, b = self.pick(rng, ULONG), self.pick(rng, UINT)
        x, y = (self.raw("OpUConvert", odd, "%" + name) for name in (a, b))
        x = self.raw("OpIMul", odd, f"{x} {self.raw('OpNot', odd, y)}")
        y = self.raw("OpBitwiseOr", odd, f"{y} {self.raw('OpUConvert', odd, self.d.number(1))}")
        operation, sign = rng.choice([("OpISub", "-"), ("OpUDiv", "/"), ("OpUMod", "%")])
        c = f"(({a} * ~({WIDE}){b}) & {mask}) {sign} (({b} | 1) & {mask})"
        amount = rng.randrange(width)
        shift = self.raw("OpUConvert", odd, self.d.number(amount))
        high = self.raw(
            "OpShiftRightLogical", odd, f"{self.raw(operation, odd, f'{x} {y}')} {shift}"
        )
        self.value(UINT, "OpUConvert", high, f"(({c}) & {mask}) >> {amount}")

    def bits(self, rng: Random, _: str) -> None:
        self.use("SPV_KHR_bit_instructions", "BitInstructions")
        x, y = self.pick(rng, UINT), self.pick(rng, UINT)
        at, count = self.remainder(rng, 17), self.remainder(rng, 17)
        mask = f"((1u << {count}) - 1)"
        field = self.value(
            UINT, "OpBitFieldUExtract", f"%{x} %{at} %{count}", f"{x} >> {at} & {mask}"
        )
        c = f"{y} & ~({mask} << {at}) | {field} << {at}"
        merged = self.value(UINT, "OpBitFieldInsert", f"%{y} %{field} %{at} %{count}", c)
        mirrored = " | ".join(f"({merged} >> {bit} & 1) << {31 - bit}" for bit in range(32))
        self.value(UINT, "OpBitReverse", f"%{merged}", mirrored)

    def dot(self, rng: Random, _: str) -> None:
        self.use("SPV_KHR_integer_dot_product", "DotProduct", "DotProductInput4x8BitPacked")
        operation, lane = rng.choice([("OpSDot", "int8_t"), ("OpUDot", "uint8_t")])
        x, y = self.pick(rng, UINT), self.pick(rng, UINT)
        c = " + ".join(f"({lane})({x} >> {at}) * ({lane})({y} >> {at})" for at in range(0, 32, 8))
        self.value(UINT, operation, f"%{x} %{y} PackedVectorFormat4x8Bit", c)

    def fused(self, rng: Random, _: str) -> None:
        self.use("SPV_KHR_fma", "FMAKHR")
        (x, a), (y, b) = self.small_float(rng), self.small_float(rng)
        self.value(
            UINT,
            "OpConvertFToU",
            self.raw("OpFmaKHR", "%float", f"{x} {y} {x}"),
            f"{a} * {b} + {a}",
        )

    def freeze(self, rng: Random, _: str) -> None:
        self.use("SPV_KHR_poison_freeze", "PoisonFreezeKHR")
        x = self.pick(rng, UINT)
        frozen = self.raw("OpFreezeKHR", "%uint", self.raw("OpPoisonKHR", "%uint", ""))
        mixed = self.raw("OpIAdd", "%uint", f"{frozen} {self.raw('OpFreezeKHR', '%uint', '%' + x)}")
        self.value(UINT, "OpISub", f"{mixed} {frozen}", x)

    def small_floats(self, rng: Random, _: str) -> None:
        if rng.random() < 0.5:
            self.use("SPV_INTEL_bfloat16_conversion", "BFloat16ConversionINTEL")
            x, c = self.small_float(rng)
            x = self.raw(
                "OpConvertBF16ToFINTEL", "%float", self.raw("OpConvertFToBF16INTEL", "%ushort", x)
            )
        else:
            self.use("", "Float16")
            half = self.d.declare("half", "OpTypeFloat 16")
            (x, a), (y, b) = self.small_float(rng, half), self.small_float(rng, half)
            x, c = self.opencl(half, "fmax", x, y), f"max({a}, {b})"
        self.value(UINT, "OpConvertFToU", x, c)

    def atomics(self, rng: Random, _: str) -> None:
        self.use("", "GenericPointer")
        self.use("SPV_EXT_shader_atomic_float_add", "AtomicFloat32AddEXT")
        self.use("SPV_EXT_shader_atomic_float_min_max", "AtomicFloat32MinMaxEXT")
        index = self.raw("OpIAdd", "%ulong", f"%g {self.d.number(SCRATCH_WORD, ULONG)}")
        word = self.raw("OpPtrAccessChain", "%CrossWorkgroup_uint", f"%out {index}")
        pointer = self.raw("OpBitcast", self.d.pointer("CrossWorkgroup", "float"), word)
        (x, a), (y, b) = self.small_float(rng), self.small_float(rng)
        operation, c = rng.choice([("Add", f"{a} + {b}"), ("Max", f"max({a}, {b})")])
        order = f"{self.d.number(1)} {self.d.number(0)}"
        self.body.code.append(f"OpStore {pointer} {x}")
        self.raw(f"OpAtomicF{operation}EXT", "%float", f"{pointer} {order} {y}")
        generic = self.raw("OpPtrCastToGeneric", self.d.pointer("Generic", "uint"), word)
        operands = f"{generic} {order} {self.d.number(0)}"
        self.value(UINT, "OpAtomicExchange", operands, f"as_uint((float)({c}))")

    # ---- Shapes that some driver gets wrong in silence ----

    def constant_pointer(self, rng: Random, _: str) -> None:
        numbers, name = [rng.randrange(1000) for _ in range(8)], self.fresh()
        table, at = self.d.array(UINT, 8), rng.randrange(4)
        contents = f"OpConstantComposite %{table.name} {' '.join(map(self.d.number, numbers))}"
        contents, word = (
            self.d.declare(name + "_", contents),
            self.d.pointer("UniformConstant", "uint"),
        )
        pointer = self.d.pointer("UniformConstant", table.name)
        self.interface.append(
            self.d.declare(name, f"OpVariable {pointer} UniformConstant {contents}")
        )
        chain = f"InBoundsPtrAccessChain %{name} {self.d.number(0)} {self.d.number(at)}"
        start, index = (
            self.d.declare(name + "_at", f"OpSpecConstantOp {word} {chain}"),
            self.remainder(rng, 4),
        )
        c = f"(uint[]){{{', '.join(map(str, numbers))}}}[{at} + {index}]"
        self.value(UINT, "OpLoad", self.raw("OpPtrAccessChain", word, f"{start} %{index}"), c)

    def triple(self, rng: Random, _: str) -> None:
        triple = self.d.declare("uint3", "OpTypeVector %uint 3")
        code = f"$turned = OpVectorShuffle {triple} $0 $0 2 0 1", "OpReturnValue $turned"
        function = self.add_function(triple, "DontInline", [triple], *code)
        lanes, lane = [self.pick(rng, UINT) for _ in range(3)], rng.randrange(3)
        vector = self.raw("OpCompositeConstruct", triple, " ".join("%" + name for name in lanes))
        result = self.raw("OpFunctionCall", triple, f"{function} {vector}")
        self.value(UINT, "OpCompositeExtract", f"{result} {lane}", lanes[lane - 1])

    def undefined(self, rng: Random, _: str) -> None:
        (x, a), (test, _) = self.small_float(rng), self.condition(rng)
        maybe = self.raw(
            "OpSelect", "%float", f"{test} {x} {self.d.declare('undef', 'OpUndef %float')}"
        )
        chosen = self.raw(
            "OpSelect", "%float", f"{test} {self.opencl('%float', 'fmax', maybe, x)} {x}"
        )
        self.value(UINT, "OpConvertFToU", chosen, a)

    def signed_modulo(self, rng: Random, _: str) -> None:
        x, divisor = self.pick(rng, UINT), -rng.randint(2, 9)
        c = f"((int){x} % {divisor} + {divisor}) % {divisor}"
        self.value(UINT, "OpSMod", f"%{x} {self.d.number(divisor % 2**32)}", c)

    def initializer(self, rng: Random, _: str) -> None:
        variable, x, start = "%" + self.fresh(), self.pick(rng, UINT), rng.randrange(99)
        pointer = self.d.pointer("Function", "uint")
        self.body.variables.append(
            f"{variable} = OpVariable {pointer} Function {self.d.number(start)}"
        )
        total = self.raw("OpIAdd", "%uint", f"{self.raw('OpLoad', '%uint', variable)} %{x}")
        self.body.code.append(f"OpStore {variable} {total}")
        self.value(UINT, "OpLoad", f"{variable} Volatile", f"{start} + {x}")

    def built_in_lane(self, rng: Random, _: str) -> None:
        lane = self.remainder(rng, 3)
        pointer = self.raw("OpAccessChain", self.d.pointer("Input", "ulong"), f"%local_id %{lane}")
        self.resize(self.value(ULONG, "OpLoad", pointer, f"{lane} ? 0 : l"), ULONG, UINT)

    def local_in_helper(self, rng: Random, _: str) -> None:
        shared, x, row = self.fresh(), self.pick(rng, UINT), self.d.array(UINT, 32)
        self.d.declare(shared, f"OpVariable {self.d.pointer('Workgroup', row.name)} Workgroup")
        self.interface.append("%" + shared)
        word = self.d.pointer("Workgroup", "uint")
        code = (
            f"$at = OpAccessChain {word} %{shared} $0",
            "$x = OpLoad %uint $at",
            "OpReturnValue $x",
        )
        function = self.add_function("%uint", rng.choice(["None", "DontInline"]), ["%ulong"], *code)
        self.body.code.append(f"OpStore {self.raw('OpAccessChain', word, f'%{shared} %l')} %{x}")
        self.value(UINT, "OpFunctionCall", f"{function} %l", x)

    def choices(self, parent: str) -> list[spirv.Step]:
        own: list[spirv.Step] = [
            self.untyped, self.untyped, self.odd_integers, self.odd_integers, self.bits, self.dot,
            self.fused, self.freeze, self.small_floats, self.constant_pointer, self.triple,
            self.undefined, self.signed_modulo,
        ]  # fmt: skip
        if not parent:  # these need the kernel's own names, or must run once
            own += [self.atomics, self.initializer, self.built_in_lane, self.local_in_helper]
        return super().choices(parent) + own * 2


def generate(steps: Steps) -> tuple[str, str]:
    return spirv.write_kernel(Generator(steps))
