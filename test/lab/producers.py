"""Three ways from OpenCL C to SPIR-V, and one from SYCL."""

import shutil
import tempfile
from pathlib import Path

from .tools import LAB, Word, assemble, disassemble, is_installed, output, version_of

PRODUCERS = ["llvm-15", "llvm-19", "llvm-23"]
SYCL_PRODUCER = "dpcpp"


def has_producer(name: str) -> bool:
    if name == "llvm-15":
        return bool(shutil.which("clang-15") and shutil.which("llvm-spirv-15"))
    return is_installed(name)


def compile_opencl(source: str, producer: str, *flags: str) -> bytes:
    common: list[Word] = ["--no-default-config"] if producer != "llvm-15" else []
    common += ["-w", "-cl-std=CL2.0", *flags, "-x", "cl", "-c", "-", "-o", "-"]
    if producer == "llvm-23":
        return output([LAB / "llvm-23/bin/clang-23", "--target=spirv64", *common], source.encode())

    clang: Word = "clang-15" if producer == "llvm-15" else LAB / "llvm-19/bin/clang"
    translator = "llvm-spirv-15" if producer == "llvm-15" else LAB / "llvm-19/bin/llvm-spirv-19"
    # The translator cannot read what the vectorizers write.
    plain = ["-fno-vectorize", "-fno-slp-vectorize", "-emit-llvm"]
    bitcode = output([clang, "--target=spir64", *plain, *common], source.encode())
    return output([translator, "-", "-o", "-"], bitcode)


def compile_sycl(source: str, *flags: str) -> bytes:
    """For a free function kernel named `k`, which keeps that name."""
    device_code = ["-fsycl", "-fsycl-device-only", "-fsycl-device-obj=spirv"]
    # The default is fast math, and a launch sets both arguments even if one is unused.
    exact = ["-fp-model=precise", "-fno-sycl-dead-args-optimization"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cpp").write_text(source)
        compiler: list[Word] = [LAB / SYCL_PRODUCER / "bin/icpx", "-w", "-Wno-c++11-narrowing"]
        output([*compiler, *device_code, *exact, *flags, "k.cpp", "-o", "k.spv"], cwd=Path(folder))
        module = Path(folder, "k.spv").read_bytes()
    # At -O0 the entry point calls a function that already has the name.
    text = disassemble(module).replace('"k"', '"k_body"').replace('"__sycl_kernel_k"', '"k"')
    return assemble(text, version_of(module))
