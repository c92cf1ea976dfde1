"""Each suite is a list of commands, with a way to read which of their tests passed."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from differential.generators import SPIRV_MIX_SEEDS, generator_of
from differential.host import LAUNCH
from differential.steps import Steps
from lab import drivers, tools

PYOPENCL_TESTS = Path("/usr/share/doc/python-pyopencl-doc/examples")


@dataclass(frozen=True)
class Job:
    name: str
    command: list[tools.Word]
    passed: Callable[[tools.Result], set[str]]
    cwd: Path | None = None


def lines_like(pattern: str) -> Callable[[tools.Result], set[str]]:
    return lambda result: set(re.findall(pattern, result.stdout.decode(errors="replace")))


def piglit(sample: slice) -> Iterator[Job]:
    """A test counts, and so does each of its subtests."""
    listing = tools.output(["piglit", "print-cmd", "cl", "--format", "{name}|{command}"])
    passes = lines_like(r'PIGLIT: (.*"pass".*)')
    for line in listing.decode().splitlines()[sample]:
        name, command = line.split("|")
        yield Job(name, [*shlex.split(command)], passes, Path("/usr/bin"))


def pyopencl(sample: slice) -> Iterator[Job]:
    """The tests of a file share a process, as a user's programs would."""
    pytest: list[tools.Word] = ["/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider"]
    for path in sorted(PYOPENCL_TESTS.glob("test_*.py")):
        names = re.findall(r"(?m)^def (test_\w+)", path.read_text())[sample]
        if names:
            command = [*pytest, "-s", "-rp", *(f"{path.name}::{name}" for name in names)]
            yield Job(path.name, command, lines_like(r"(?m)^PASSED (.*)"), PYOPENCL_TESTS)


def clblast_passes(result: tools.Result) -> set[str]:
    """A test is a routine in one precision, with all its cases."""
    text = re.sub(r"\x1b\[\d+m", "", result.stdout.decode(errors="replace"))
    summary = r"(?s)tests for the '(\w+)'.*?(\d+) test\(s\) passed.*?(\d+) test\(s\) failed"
    return {f"{name} {count}" for name, count, failed in re.findall(summary, text) if failed == "0"}


def clblast(sample: slice) -> Iterator[Job]:
    first = shutil.which("clblast_test_xaxpy")
    assert first, "install clblast-tests"
    for path in sorted(Path(first).parent.glob("clblast_test_x*"))[sample]:
        yield Job(path.name, [path, "-q"], clblast_passes)


def matches(expected: str) -> Callable[[tools.Result], set[str]]:
    return lambda result: {"right"} if drivers.verdict(result, expected) == "ok" else set()


def campaign(sample: slice) -> Iterator[Job]:
    """The differential campaign's OpenCL C, built from source. The sample is of seeds."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(SPIRV_MIX_SEEDS * 10)[sample]:
            generator = generator_of(seed)
            draft = generator.draft(Steps(seed, frozenset())) if generator.needs_producer else None
            if draft and draft.origin.startswith("llvm"):
                Path(folder, "k.cl").write_text(draft.source)
                command: list[tools.Word] = [tools.BUILD / "test/run-kernel", "k.cl", LAUNCH]
                yield Job(f"seed {seed}", command, matches(draft.expected()), Path(folder))


SUITES = {"piglit": piglit, "pyopencl": pyopencl, "clblast": clblast, "campaign": campaign}
