#!/usr/bin/env python3
"""canaries.py OUTPUT CASE...: embeds cases in `spv-legalize probe`. A case's folder is its rule."""

import json
import re
import sys
from pathlib import Path


def row(path: Path) -> str:
    text = path.read_text()
    header = dict(re.findall(r"(?m)^; (\w+): (.*)$", text))
    code = re.sub(r"(?m)^ +|^;(?! Version).*\n", "", text)
    strings = ", ".join(json.dumps(string) for string in (path.parent.name, header["run"], code))
    return f"{{{strings}, 0x{header['expect']}}},\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(row(Path(name)) for name in sys.argv[2:]))
