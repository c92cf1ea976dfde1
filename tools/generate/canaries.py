#!/usr/bin/env python3
"""canaries.py OUTPUT DEPFILE PIPELINE.txt CASES: embeds one case of each rule in the command.

That is the case in CASES/RULE/ with the line `; probe: yes`, which `spv-legalize probe` runs.
"""

import json
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from pipeline import rule_names


def find_canary(folder: Path) -> Path:
    marked = [path for path in folder.glob("*.spvasm") if "\n; probe: yes\n" in path.read_text()]
    if len(marked) != 1:
        sys.exit(f"{folder} needs exactly one case with the line `; probe: yes`")
    return marked[0]


def row(path: Path) -> str:
    text = path.read_text()
    header = dict(re.findall(r"(?m)^; (\w+): (.*)$", text))
    code = re.sub(r"(?m)^ +|^;(?! Version).*\n", "", text)
    strings = ", ".join(json.dumps(string) for string in (path.parent.name, header["run"], code))
    return f"{{{strings}, 0x{header['expect']}}},\n"


def main() -> None:
    output, depfile, pipeline, cases = sys.argv[1:]
    canaries = [find_canary(Path(cases, rule)) for rule in rule_names(pipeline)]
    Path(output).write_text("".join(map(row, canaries)))
    sources = " ".join(str(path).replace(" ", "\\ ") for path in canaries)
    Path(depfile).write_text(f"{output}: {sources}\n")


if __name__ == "__main__":
    main()
