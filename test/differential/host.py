"""The reference for generated C: the same text, compiled for the host."""

import tempfile
from pathlib import Path

from lab import drivers, tools

LAUNCH = "bits 512 32"  # as in host.h


def run_on_host(source: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        program, prelude = Path(folder, "host"), Path(__file__).with_name("host.h")
        flags = ["-w", "-O0", "-ffp-contract=off", "-fno-strict-aliasing", "-Wno-psabi"]
        command: list[tools.Word] = ["gcc", *flags, "-include", prelude, "-x", "c", "-", "-lm"]
        tools.output([*command, "-o", program], source.encode())
        return drivers.checksum(tools.output([program]))
