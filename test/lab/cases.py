"""The cases in test/cases: small modules, each in the folder of the rule that cures it.

Comment lines give the SPIR-V version, the launch (`run`), the CRC-32 of the output buffer
(`expect`), a driver that fails on the original (`canary`), whether to run IGC's IR (`igc`), a
GPU to compile for if the usual one will not do (`gpu`), and whether `probe` runs it (`probe`).
A case may say why it is `invalid`, and name the drivers on which it needs a rule that is off unless they
are `targeted`.
"""

import re
from pathlib import Path

from . import drivers
from .tools import ROOT, assemble


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rule = path.parent.name
        self.name = f"{self.rule}/{path.stem}"
        self.header: dict[str, str] = dict(re.findall(r"(?m)^; (\w+): (.*)$", path.read_text()))

    def module(self) -> bytes:
        return assemble(self.path.read_text(), self.header["Version"])

    def verdict(self, driver: str, module: bytes, device: str = "tgllp") -> str:
        launch, expected = self.header["run"], self.header["expect"]
        if driver not in drivers.IGC_DRIVERS:
            return drivers.verdict(drivers.run_kernel(driver, module, launch, timeout=15), expected)
        run_ir = (launch, expected) if self.header.get("igc") == "run-ir" else None
        return drivers.gpu_verdict(driver, module, device, run_ir)


CASES = [Case(path) for path in sorted((ROOT / "test/cases").glob("*/*.spvasm"))]


def case(name: str) -> Case:
    return next(candidate for candidate in CASES if candidate.name == name)
