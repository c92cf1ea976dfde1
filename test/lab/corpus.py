"""Real modules, made once from Debian's packages and kept beside the drivers."""

import shutil
import tempfile
from pathlib import Path

from .producers import compile_opencl
from .tools import LAB, output

# What each set is made of: a package, its OpenCL C, and the producers. Tune only to the first.
SOURCES = {
    "corpus": ("darktable", "usr/share/darktable/kernels", ["llvm-15 -O2", "llvm-23 -O2"]),
    "unseen": (
        "python3-silx",
        "usr/lib/python3/dist-packages/silx",
        ["llvm-19 -O2", "llvm-23 -O0"],
    ),
}


def unpack(package: str, folder: Path) -> None:
    output(["apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", package], cwd=folder)
    output(["dpkg", "-x", next(folder.glob(f"{package}_*.deb")), folder])


def compile_all(sources: Path, origins: list[str], made: Path) -> None:
    """A file that a producer cannot compile on its own is left out."""
    for source in sorted(sources.rglob("*.cl")):
        for origin in origins:
            producer, level = origin.split()
            try:
                module = compile_opencl(f'#include "{source}"', producer, level, "-cl-std=CL1.2")
            except RuntimeError:
                continue
            if len(module) >= 1000:
                (made / f"{source.stem}-{producer}.spv").write_bytes(module)


def modules(name: str) -> list[Path]:
    if not (LAB / name).exists():
        with tempfile.TemporaryDirectory() as scratch:
            work, made = Path(scratch), Path(scratch, "made")
            made.mkdir()
            package, path, origins = SOURCES[name]
            unpack(package, work)
            compile_all(work / path, origins, made)
            if name == "corpus":
                unpack("libclc-15", work)
                shutil.copy(work / "usr/lib/clc/spirv64-mesa3d-.spv", made / "libclc64.spv")
                shutil.copy(work / "usr/lib/clc/spirv-mesa3d-.spv", made / "libclc32.spv")
            shutil.move(made, LAB / name)
    return sorted((LAB / name).glob("*.spv"), key=lambda path: path.stat().st_size)
