"""Runs many kernels in one process for each driver, as starting a driver costs more than a build."""

import os
import select
import subprocess
import tempfile
import time
from pathlib import Path

from lab import drivers, tools

from .kernels import Kernel

REPLY_SIZE = 4 + 4 * 16384  # see test/programs/run_kernel.c
SECONDS_SHARED, SECONDS_ALONE = 4, 15
KERNELS_PER_PROCESS = 200  # drivers leak
RETRIES = 4  # a race between work-groups does not show on every run


class Session:
    """One process of `run-kernel --serve`."""

    def __init__(self, driver: str) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.kernel_count = 0
        self.process = subprocess.Popen(
            [*map(str, drivers.starter(driver)), tools.BUILD / "test/run-kernel", "--serve"],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.folder.name,
            env=os.environ | drivers.environment(driver) | {"POCL_CACHE_DIR": self.folder.name},
        )

    def verdict(self, kernel: Kernel, module: bytes, seconds: float) -> str:
        assert self.process.stdin and self.process.stdout
        self.kernel_count += 1
        Path(self.folder.name, "k.spv").write_bytes(module)
        try:
            self.process.stdin.write(f"{kernel.launch}\n".encode())
        except BrokenPipeError:
            return "CRASH"
        reply, deadline = b"", time.monotonic() + seconds
        while len(reply) < REPLY_SIZE:
            left = max(0, deadline - time.monotonic())
            if not select.select([self.process.stdout], [], [], left)[0]:
                return "HANG"
            part = self.process.stdout.read(REPLY_SIZE - len(reply))
            if not part:
                return "CRASH" if self.process.wait() < 0 else "REFUSED"
            reply += part
        if any(reply[:4]):
            return "REFUSED"
        return "ok" if drivers.checksum(reply[4:]) == kernel.expected else "WRONG"

    def close(self) -> None:
        with self.process:
            self.process.kill()
        self.folder.cleanup()


class Sessions:
    """For one thread. A kernel is bad only if it is bad as the first in its process."""

    def __init__(self) -> None:
        self.open: dict[str, Session] = {}
        self.unconfirmed: list[str] = []  # failures that did not happen again in a new process

    def attempt(self, driver: str, kernel: Kernel, module: bytes) -> str:
        is_alone = driver not in self.open
        if is_alone:
            self.open[driver] = Session(driver)
        session = self.open[driver]
        verdict = session.verdict(kernel, module, SECONDS_ALONE if is_alone else SECONDS_SHARED)
        if verdict != "ok" or session.kernel_count == KERNELS_PER_PROCESS:
            self.end(driver)
        return verdict

    def verdict(self, driver: str, kernel: Kernel, module: bytes) -> str:
        if driver in drivers.IGC_DRIVERS:
            return kernel.verdict(driver, module)
        is_alone = driver not in self.open
        first = self.attempt(driver, kernel, module)
        if first == "ok" or is_alone:
            return first
        if first == "HANG":  # or only a slow build
            return self.attempt(driver, kernel, module)
        for _ in range(RETRIES):
            self.end(driver)
            if (verdict := self.attempt(driver, kernel, module)) != "ok":
                return verdict
        self.unconfirmed.append(f"{driver} {first}")
        return "ok"

    def end(self, driver: str) -> None:
        if session := self.open.pop(driver, None):
            session.close()

    def close(self) -> None:
        for driver in list(self.open):
            self.end(driver)
