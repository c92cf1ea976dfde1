"""Three ways from OpenCL C to SPIR-V."""

import shutil

from .tools import LAB, Word, is_installed, output

PRODUCERS = ["llvm-15", "llvm-19", "llvm-23"]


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
