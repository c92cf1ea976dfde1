#!/usr/bin/env python3
"""pipeline.py OUTPUT PIPELINE.txt: declares the rules, and lists them for lib/api."""

import sys
from pathlib import Path


def rule_names(pipeline: str) -> list[str]:
    lines = Path(pipeline).read_text().splitlines()
    return [line.partition("/")[2] for line in lines if not line.startswith("#")]


def main() -> None:
    names = rule_names(sys.argv[2])
    symbols = [name.replace("-", "_") + "_rule" for name in names]
    Path(sys.argv[1]).write_text(
        "".join(f"#define {name} spvl__{name}\nextern const Rule {name};\n" for name in symbols)
        + f"enum {{ RULE_COUNT = {len(names)} }};\n"
        + f"#define PIPELINE {', '.join('&' + name for name in symbols)}\n"
        + f'#define RULE_NAMES "{", ".join(names)}"\n'
    )


if __name__ == "__main__":
    main()
