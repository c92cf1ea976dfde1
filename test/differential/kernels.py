"""A seed's kernel, its expected output, and how it fares before and after spv-legalize."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from lab import drivers, tools
from lab.producers import PRODUCERS, compile_opencl

from . import control_flow, opencl_c, spirv
from .flow import assembly, generate, interpreter
from .steps import Steps

LAUNCH = "bits 512 32"
DRIVERS = [*drivers.CPU_DRIVERS, "igc-2"]
COMPILERS = [f"{producer} {level}" for producer in PRODUCERS for level in ("-O0", "-O2")]
ORIGINS = [*COMPILERS, "spirv", "spirv"]
CONTROL_FLOW_SEEDS = 100_000
FLOW_SEEDS = 200_000  # and up


@dataclass
class Kernel:
    seed: int
    origin: str
    source: str
    steps: list[str]
    module: bytes
    expected: str
    launch: str = LAUNCH

    def legalized(self, driver: str) -> bytes:
        """Every other round of origins gets the driver's own rules, and the rest get all."""
        is_targeted = self.seed // len(ORIGINS) % 2
        target = [f"--target={drivers.family(driver)}"] if is_targeted else []
        return tools.legalize(self.module, *target)

    def verdict(self, driver: str, module: bytes) -> str:
        if driver in drivers.IGC_DRIVERS:
            return drivers.gpu_verdict(driver, module)
        result = drivers.run_kernel(driver, module, self.launch, timeout=15)
        return drivers.verdict(result, self.expected)


def run_on_host(source: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        program, prelude = Path(folder, "host"), Path(__file__).with_name("host.h")
        flags = ["-w", "-O0", "-ffp-contract=off", "-fno-strict-aliasing", "-Wno-psabi"]
        command: list[tools.Word] = ["gcc", *flags, "-include", prelude, "-x", "c", "-", "-lm"]
        tools.output([*command, "-o", program], source.encode())
        return drivers.checksum(tools.output([program]))


def make_kernel(seed: int, left_out: frozenset[str] = frozenset()) -> Kernel | None:
    """None if the producer cannot compile it."""
    if seed >= FLOW_SEEDS:
        steps = Steps(seed, left_out)
        source, program = generate.generate(steps)
        module = tools.assemble(source, assembly.VERSION)
        expected = drivers.checksum(interpreter.interpret(program))
        return Kernel(seed, "spirv", source, steps.taken, module, expected, program.launch)
    is_mixed = seed < CONTROL_FLOW_SEEDS
    origins = ORIGINS if is_mixed else COMPILERS
    steps, origin = Steps(seed, left_out), origins[seed % len(origins)]
    if origin == "spirv":
        source, c = spirv.generate(steps)
        module = tools.assemble(source)
        assert not tools.invalidity(module), f"seed {seed}: {tools.invalidity(module)}"
    else:
        source = c = (opencl_c if is_mixed else control_flow).generate(steps)
        try:
            module = compile_opencl(source, *origin.split())
        except RuntimeError:
            return None
    return Kernel(seed, origin, source, steps.taken, module, run_on_host(c))


def broken_promise(kernel: Kernel) -> str:
    """What is wrong with our output, short of running it."""
    legal = tools.legalize(kernel.module)
    if tools.legalize(legal) != legal:
        return "a second run changes it"
    problem = tools.invalidity(legal)
    return problem if problem and not tools.invalidity(kernel.module) else ""


def reduce(kernel: Kernel, driver: str) -> Kernel:
    """Leaves out each step that the failure after legalizing does not need."""
    failure = kernel.verdict(driver, kernel.legalized(driver))
    left_out: frozenset[str] = frozenset()
    for step in list(kernel.steps):
        smaller = make_kernel(kernel.seed, left_out | {step}) if step in kernel.steps else None
        if smaller and smaller.verdict(driver, smaller.legalized(driver)) == failure:
            kernel, left_out = smaller, left_out | {step}
    return kernel
