"""Where things are, and how to run them."""

import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPVL_BUILD", ROOT / "build")).resolve()
LAB = Path(os.environ.get("SPVL_LAB", Path.home() / ".cache/spv-legalize"))
COMMAND = BUILD / "tools/spv-legalize"

Result = subprocess.CompletedProcess[bytes]
Word = str | Path | int


def run(
    command: Sequence[Word],
    stdin: bytes = b"",
    cwd: Path | None = None,
    timeout: float = 120,
    env: dict[str, str] | None = None,
) -> Result:
    """A time-out reads as death by SIGKILL."""
    words = [str(word) for word in command]
    try:
        return subprocess.run(
            words,
            input=stdin,
            cwd=cwd,
            env=os.environ | (env or {}),
            capture_output=True,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, -signal.SIGKILL, b"", b"timed out")


def output(
    command: Sequence[Word],
    stdin: bytes = b"",
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
) -> bytes:
    result = run(command, stdin, cwd, timeout=600, env=env)
    if result.returncode:
        said = (result.stderr + result.stdout[-2000:]).decode(errors="replace")
        raise RuntimeError(f"{' '.join(result.args)} exited {result.returncode}:\n{said}")
    return result.stdout


def is_installed(name: str) -> bool:
    return (LAB / name / ".installed").exists()


def spirv_tool(name: str) -> Word:
    """The pinned SPIRV-Tools, whose validator is stricter than Debian's, if it is there."""
    return LAB / "spirv-tools/bin" / name if is_installed("spirv-tools") else name


def assemble(text: str, version: str = "1.4") -> bytes:
    command = [spirv_tool("spirv-as"), "--target-env", f"spv{version}", "-", "-o", "-"]
    return output(command, text.encode())


def disassemble(module: bytes) -> str:
    return output([spirv_tool("spirv-dis"), "--no-indent", "-"], module).decode(errors="replace")


def invalidity(module: bytes) -> str:
    """What spirv-val says, or "" for a valid module."""
    result = run([spirv_tool("spirv-val"), "-"], module)
    return (result.stderr.decode(errors="replace") or "invalid") if result.returncode else ""


def legalize(module: bytes, *options: str) -> bytes:
    return output([COMMAND, "--quiet", *options, "-", "-o", "-"], module)


def version_of(module: bytes) -> str:
    return f"{module[6]}.{module[5]}"


def listed_rules(*options: str) -> dict[str, bool]:
    """Whether each is on."""
    lines = output([COMMAND, *options, "--list-rules"]).decode().splitlines()
    return {line.split()[0]: line.split()[1] == "on" for line in lines}
