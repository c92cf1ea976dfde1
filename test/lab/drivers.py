"""Runs a module on a driver, in a child process, and says how it fared."""

import re
import shutil
import signal
import tempfile
import zlib
from pathlib import Path

from . import igc_dumps
from .tools import BUILD, LAB, Result, Word, is_installed, run

CPU_DRIVERS = ["cpu-2024.2", "cpu-2025.3", "cpu-2026.2", "pocl-7.1"]
OLDER_DRIVERS = ["pocl-5.0", "pocl-6.0"]  # the campaign takes them on request
RUSTICL_DRIVERS = ["rusticl-25.0", "rusticl-26.1"]
SAMPLED_DRIVERS = ["cpu-2023.2", *OLDER_DRIVERS, "pocl-7.1-llvm21", "rusticl-25.0"]
IGC_DRIVERS = ["igc-12504", "igc-17791", "igc-2"]
ALL_DRIVERS = [*CPU_DRIVERS, "rusticl-26.1", *SAMPLED_DRIVERS, *IGC_DRIVERS]
MOVING_DRIVERS = ["igc-17791", "igc-2", "pocl-7.1-llvm21", "rusticl-26.1"]  # from Debian forky
LIBRARIES = "usr/lib/x86_64-linux-gnu"


def family(driver: str) -> str:
    maker = driver.split("-")[0]
    return {"cpu": "intel-cpu", "igc": "intel-gpu"}.get(maker, maker)


def has_driver(driver: str) -> bool:
    if driver in ("igc-12504", "igc-17791") and not shutil.which("ocloc"):
        return False
    return driver == "igc-12504" or is_installed(driver)


def environment(driver: str) -> dict[str, str]:
    root = LAB / driver
    env = {"OCL_ICD_VENDORS": str(root / "etc/OpenCL/vendors"), "POCL_KERNEL_CACHE": "0"}
    if driver in ("cpu-2023.2", "cpu-2024.2"):
        # On a processor that they do not know, these call their own library with the wrong ABI.
        env["CL_CONFIG_CPU_TARGET_ARCH"] = "core-avx2"
        env["CL_CONFIG_CPU_FORCE_LOCAL_MEM_SIZE"] = "256KB"  # some generated kernels take over 32
    if driver == "pocl-7.1-llvm21":
        env["POCL_PATH_LLVM_SPIRV"] = str(root / "llvm-spirv")
    if driver in RUSTICL_DRIVERS:
        env["RUSTICL_ENABLE"] = "llvmpipe"
        env["RUSTICL_FEATURES"] = "fp64,fp16" if driver == "rusticl-25.0" else "fp64"
        env["MESA_SHADER_CACHE_DIR"] = str(
            root / "cache"
        )  # spares each start the parsing of libclc
    return env


def starter(driver: str) -> list[Word]:
    """What goes in front of a command, for a driver that needs a newer libc than the system's."""
    script = LAB / driver / "start"
    return [script] if script.exists() else []


def checksum(buffer: bytes) -> str:
    return f"{zlib.crc32(buffer):08x}"


def failure(result: Result) -> str:
    if result.returncode == -signal.SIGKILL:
        return "HANG"
    return "CRASH" if result.returncode < 0 else "REFUSED"


def run_kernel(
    driver: str,
    module: bytes,
    launch: str,
    *extra: Word,
    timeout: float = 30,
    env: dict[str, str] | None = None,
) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.spv").write_bytes(module)
        return run(
            [*starter(driver), BUILD / "test/run-kernel", "k.spv", launch, *extra],
            cwd=Path(folder),
            timeout=timeout,
            env=environment(driver) | {"POCL_CACHE_DIR": folder} | (env or {}),
        )


def verdict(result: Result, expected: str) -> str:
    if result.returncode:
        return failure(result)
    return "ok" if checksum(result.stdout) == expected else "WRONG"


def ocloc(driver: str) -> list[Word]:
    if driver == "igc-12504":
        return ["ocloc"]
    root = LAB / driver
    loader: list[Word] = [root / LIBRARIES / "ld-linux-x86-64.so.2", "--library-path"]
    if driver == "igc-17791":
        return [*loader, f"{root / LIBRARIES}:/{LIBRARIES}", "/usr/bin/ocloc"]
    return [*loader, root / LIBRARIES, next(root.glob("usr/bin/ocloc-*"))]


def compile_for_gpu(
    driver: str, module: bytes, dumps: Path, device: str = "tgllp", every_pass: bool = False
) -> Result:
    (dumps / "k.spv").write_bytes(module)
    env = {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": str(dumps)}
    env |= {"NEO_CACHE_PERSISTENT": "0"} | ({"IGC_ShaderDumpEnableAll": "1"} if every_pass else {})
    command = [*ocloc(driver), "compile", "-spirv_input", "-file", "k.spv", "-device", device]
    return run(command, cwd=dumps, env=env, timeout=300)


def gpu_verdict(
    driver: str, module: bytes, device: str = "tgllp", run_ir: tuple[str, str] | None = None
) -> str:
    """No GPU runs anything, so the dumps are the evidence. `run_ir` is a launch and a checksum."""
    with tempfile.TemporaryDirectory() as folder:
        dumps = Path(folder)
        result = compile_for_gpu(driver, module, dumps, device, every_pass=bool(run_ir))
        if result.returncode:
            return failure(result)
        optimized, listings = list(dumps.glob("*_optimized.ll")), list(dumps.glob("*.asm"))
        if not optimized or not listings:
            return "NO-DUMP"
        if any(re.search(r"phi \{.*i1>? \}", path.read_text()) for path in optimized):
            return "BAD-PHI"
        if any(igc_dumps.unwrapped_reads(path.read_text(errors="replace")) for path in listings):
            return "BAD-ACC"
        if run_ir:
            ir = max(dumps.glob("*after_PrivateMemoryResolution.ll")).read_text()
            return verdict(igc_dumps.run_on_host(ir, int(run_ir[0].split()[1]), dumps), run_ir[1])
    return "ok"
