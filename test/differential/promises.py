"""What must hold for any module, with no driver: valid input gives valid output, and a second run
changes nothing."""

import multiprocessing
import signal
from collections.abc import Iterator
from multiprocessing.connection import Connection

from .generators import generator_of
from .kernels import produce
from .libraries import Legalizer, SpirvTools
from .steps import Steps

TARGETS = ["", "intel-cpu", "intel-gpu", "pocl", "rusticl"]
SECONDS_PER_SEED = 30


class Checker:
    def __init__(self) -> None:
        self.spirv_tools = SpirvTools()
        self.legalizers = {target or "every rule": Legalizer(target) for target in TARGETS}

    def check_module(self, module: bytes, is_valid: bool) -> Iterator[str]:
        validated = {module}
        for name, legalizer in self.legalizers.items():
            try:
                legal = legalizer.legalize(module)
                if is_valid and legal not in validated:
                    validated.add(legal)
                    if problem := self.spirv_tools.invalidity(legal):
                        yield f"{name}: invalid: {problem.splitlines()[0]}"
                        continue
                if legal != module and legalizer.legalize(legal) != legal:
                    yield f"{name}: a second run changes it"
            except RuntimeError as error:
                yield f"{name}: refused: {error}"

    def check_seed(self, seed: int) -> list[str] | None:
        """None if the seed gives no module."""
        draft = generator_of(seed).draft(Steps(seed, frozenset()))
        is_ours, tools = draft.origin == "spirv", self.spirv_tools
        module = tools.assemble(draft.source, draft.version) if is_ours else produce(draft)
        if not module:
            return None
        problem = tools.invalidity(module)
        if problem and is_ours:
            return [f"the generator's module is invalid: {problem}"]
        return list(self.check_module(module, is_valid=not problem))


def check_in_child(checker: Checker, seeds: range, results: Connection) -> None:
    for seed in seeds:
        signal.alarm(SECONDS_PER_SEED)
        results.send(checker.check_seed(seed))


def check_seeds(seeds: range) -> Iterator[tuple[int, list[str] | None]]:
    """Each seed with its broken promises. A child does the work, so that a crash or a hang in the
    library is one more finding."""
    checker, context = Checker(), multiprocessing.get_context("fork")
    while seeds:
        reader, writer = context.Pipe(duplex=False)
        child = context.Process(target=check_in_child, args=(checker, seeds, writer), daemon=True)
        child.start()
        writer.close()
        try:
            while seeds:
                yield seeds[0], reader.recv()
                seeds = seeds[1:]
        except EOFError:
            child.join()
            has_hung = child.exitcode == -signal.SIGALRM
            yield seeds[0], ["hangs" if has_hung else f"dies with status {child.exitcode}"]
            seeds = seeds[1:]
        child.join()
