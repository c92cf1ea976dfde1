"""A seed's kernel, its expected output, and how it fares before and after spv-legalize."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from lab import drivers, tools
from lab.producers import SYCL_PRODUCER, compile_opencl, compile_sycl, has_producer

from .generators import MODERN_SEEDS, ORIGINS, Draft, generator_of
from .host import LAUNCH
from .steps import Steps

DRIVERS = [*drivers.CPU_DRIVERS, "rusticl-26.1", "igc-2"]
RULE_CHOICES = ["alternate", "all", "target"]


@dataclass
class Kernel:
    seed: int
    origin: str
    source: str
    steps: list[str]
    module: bytes
    expected: str
    launch: str = LAUNCH

    def options(self, driver: str, rules: str) -> list[str]:
        """To alternate, every other round of origins gets the driver's own rules. rusticl and
        modern kernels always do, since they need some that are off with no target."""
        if rules == "alternate":
            needs_target = driver in drivers.RUSTICL_DRIVERS or self.seed >= MODERN_SEEDS
            is_own = needs_target or self.seed // len(ORIGINS) % 2
            rules = "target" if is_own else "all"
        version = driver.removeprefix("pocl-") if driver in drivers.OLDER_DRIVERS else ""
        return [f"--target={drivers.family(driver)}:{version}"] if rules == "target" else []

    def legalized(self, driver: str, rules: str = "alternate") -> bytes:
        return tools.legalize(self.module, *self.options(driver, rules))

    def warnings(self, driver: str, rules: str) -> list[str]:
        """The rules for this driver that report a shape as left unfixed."""
        options = ["--check", "--report=json", *self.options(driver, rules)]
        report = json.loads(tools.run([tools.COMMAND, *options, "-"], self.module).stdout)
        findings = report["files"][0]["findings"]
        family = drivers.family(driver)
        return sorted({f["rule"] for f in findings if f["left_because"] and family in f["drivers"]})

    def verdict(self, driver: str, module: bytes) -> str:
        if driver in drivers.IGC_DRIVERS:
            return drivers.gpu_verdict(driver, module)
        result = drivers.run_kernel(driver, module, self.launch, timeout=15)
        return drivers.verdict(result, self.expected)

    def as_case(self) -> str:
        """Assembly with the header of a file in test/cases."""
        header = [
            f"; Seed {self.seed} of the differential campaign, from {self.origin}.",
            f"; Version: {tools.version_of(self.module)}",
            f"; run: {self.launch}",
            f"; expect: {self.expected}",
        ]
        text = self.source if self.origin == "spirv" else tools.disassemble(self.module)
        return "\n".join([*header, *(line for line in text.splitlines() if line[:1] != ";"), ""])


def produce(draft: Draft) -> bytes | None:
    """None if the producer is absent or cannot compile it."""
    producer, level = draft.origin.split()
    if not has_producer(producer):
        return None
    try:
        if producer == SYCL_PRODUCER:
            return compile_sycl(draft.source, level)
        return compile_opencl(draft.source, producer, level)
    except RuntimeError:
        return None


def make_kernel(seed: int, left_out: frozenset[str] = frozenset()) -> Kernel | None:
    steps = Steps(seed, left_out)
    draft = generator_of(seed).draft(steps)
    is_assembly = draft.origin == "spirv"
    module = tools.assemble(draft.source, draft.version) if is_assembly else produce(draft)
    if not module:
        return None
    if is_assembly:
        assert not tools.invalidity(module), f"seed {seed}: {tools.invalidity(module)}"
    expected = draft.expected()
    return Kernel(seed, draft.origin, draft.source, steps.taken, module, expected, draft.launch)


def broken_promise(kernel: Kernel) -> str:
    """What is wrong with our output, short of running it."""
    legal = tools.legalize(kernel.module)
    if tools.legalize(legal) != legal:
        return "a second run changes it"
    problem = tools.invalidity(legal)
    return problem if problem and not tools.invalidity(kernel.module) else ""


def reduce(kernel: Kernel, symptom: Callable[[Kernel], object]) -> Kernel:
    """Leaves out each step that the symptom does not need."""
    wanted = symptom(kernel)
    left_out: frozenset[str] = frozenset()
    for step in dict.fromkeys(kernel.steps):
        smaller = make_kernel(kernel.seed, left_out | {step}) if step in kernel.steps else None
        if smaller and symptom(smaller) == wanted:
            kernel, left_out = smaller, left_out | {step}
    return kernel
