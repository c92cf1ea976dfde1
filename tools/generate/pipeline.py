#!/usr/bin/env python3
"""pipeline.py OUTPUT PIPELINE.txt: declares the rules, and lists them for lib/api."""

import sys
from pathlib import Path


def rule_lines(pipeline: str) -> list[list[str]]:
    """Each rule's name, and then its marks."""
    lines = Path(pipeline).read_text().splitlines()
    return [line.partition("/")[2].split() for line in lines if not line.startswith("#")]


def rule_names(pipeline: str) -> list[str]:
    return [words[0] for words in rule_lines(pipeline)]


def main() -> None:
    names = rule_names(sys.argv[2])
    symbols = [name.replace("-", "_") + "_rule" for name in names]
    in_source = [str(int("source" in words[1:])) for words in rule_lines(sys.argv[2])]
    Path(sys.argv[1]).write_text(
        "".join(f"#define {name} spvl__{name}\nextern const Rule {name};\n" for name in symbols)
        + f"enum {{ RULE_COUNT = {len(names)} }};\n"
        + f"#define PIPELINE {', '.join('&' + name for name in symbols)}\n"
        + f"#define AFFECTS_SOURCE {', '.join(in_source)}\n"
        + f'#define RULE_NAMES "{", ".join(names)}"\n'
    )


if __name__ == "__main__":
    main()
