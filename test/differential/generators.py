"""Which generator a seed belongs to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from lab import drivers
from lab.producers import PRODUCERS, SYCL_PRODUCER

from . import control_flow, modern, opencl_c, spirv, sycl
from .flow import assembly, interpreter
from .flow.generate import Extra
from .flow.generate import generate as generate_flow
from .host import LAUNCH, run_on_host
from .steps import Steps

COMPILERS = [f"{producer} {level}" for producer in PRODUCERS for level in ("-O0", "-O2")]
ORIGINS = [*COMPILERS, "spirv", "spirv"]
RANGE_SIZE = 100_000
SPIRV_MIX_SEEDS, FULL_MIX_SEEDS, MODERN_SEEDS = 1_000_000, 2_000_000, 9_000_000


@dataclass(frozen=True)
class Draft:
    """A kernel before the slow parts: compiling it, and working out its output."""

    origin: str  # "spirv" for assembly, or else a producer and its flag
    source: str
    expected: Callable[[], str]
    launch: str = LAUNCH
    version: str = "1.4"


def data(steps: Steps, generate: Callable[[Steps], tuple[str, str]] = spirv.generate) -> Draft:
    source, c = generate(steps)
    return Draft("spirv", source, partial(run_on_host, c))


def from_c(origins: list[str], generate: Callable[[Steps], str], steps: Steps) -> Draft:
    origin = origins[steps.seed % len(origins)]
    if origin == "spirv":
        return data(steps)
    source = generate(steps)
    return Draft(origin, source, partial(run_on_host, source))


def flow(extras: Extra, steps: Steps) -> Draft:
    source, program = generate_flow(steps, extras)

    def expected() -> str:
        return drivers.checksum(interpreter.interpret(program))

    return Draft("spirv", source, expected, program.launch, assembly.VERSION)


def through_sycl(steps: Steps) -> Draft:
    rng = steps.random("sycl")
    source = rng.choice([opencl_c.generate, control_flow.generate])(steps)
    origin = f"{SYCL_PRODUCER} {rng.choice(['-O0', '-O2', '-O2', '-O2'])}"
    return Draft(origin, sycl.from_opencl_c(source), partial(run_on_host, source))


@dataclass(frozen=True)
class Generator:
    name: str
    draft: Callable[[Steps], Draft]
    share: int  # of the mixes
    needs_producer: bool = False


# Each has RANGE_SIZE seeds, in this order.
GENERATORS = [
    Generator("mixed", partial(from_c, ORIGINS, opencl_c.generate), 16, needs_producer=True),
    Generator("c-flow", partial(from_c, COMPILERS, control_flow.generate), 12, needs_producer=True),
    Generator("flow", partial(flow, Extra(0)), 36),
    Generator("atomics", partial(flow, Extra.ATOMICS), 8),
    Generator("sub-groups", partial(flow, Extra.SUB_GROUPS), 6),
    Generator("odd-widths", partial(flow, Extra.ODD_WIDTHS), 4),
    Generator("spellings", partial(flow, Extra.SPELLINGS), 8),
    Generator("combined", partial(flow, ~Extra.ODD_WIDTHS), 3),
    Generator("data", data, 4),
    Generator("sycl", through_sycl, 3, needs_producer=True),
]

# In no mix, as its kernels need a target.
MODERN = Generator("modern", partial(data, generate=modern.generate), 0)


def first_seed(name: str) -> int:
    if name == MODERN.name:
        return MODERN_SEEDS
    return RANGE_SIZE * [generator.name for generator in GENERATORS].index(name)


def generator_of(seed: int) -> Generator:
    if seed >= MODERN_SEEDS:
        return MODERN
    if seed < SPIRV_MIX_SEEDS:
        return GENERATORS[seed // RANGE_SIZE]
    mix = [g for g in GENERATORS if seed >= FULL_MIX_SEEDS or not g.needs_producer]
    return Random(seed).choices(mix, [generator.share for generator in mix])[0]
