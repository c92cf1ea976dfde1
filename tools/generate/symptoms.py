#!/usr/bin/env python3
"""symptoms.py COMMAND: prints docs/symptoms.md, from what that spv-legalize says of its rules."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

INTRODUCTION = """\
<!-- python3 tools/generate/symptoms.py build/tools/spv-legalize >docs/symptoms.md -->
# Symptoms

Search this page for the text of your error, or the top frame of your crash. To check a guess, run
`spv-legalize --check` on the module or the `.cl` file, or run the program under `spv-legalize run`.

`spv-legalize --explain RULE` says what was seen on each version. Nothing here has run on a GPU: the
evidence for `intel-gpu` comes from its compiler."""

# A rule stands in the first section that has all its effects.
SECTIONS = {
    "Wrong results, with no error": {"wrong"},
    "The program is refused, crashes or hangs": {"crash", "hang", "refused"},
    "An error on some drivers or kernels, and wrong results on others": {
        "wrong",
        "crash",
        "hang",
        "refused",
    },
}
DOCS = Path(__file__).parents[2] / "docs"


def section_of(name: str) -> str:
    pages = (page for page in sorted(DOCS.glob("*.md")) if f"\n### {name}\n" in page.read_text())
    page = next(pages, None) or sys.exit(f"no page in docs has a section on {name}")
    return f"{page.name}#{name}"


def row(rule: dict[str, Any]) -> str:
    symptom = rule["symptom"].replace("|", "\\|")
    if symptom.split()[0].replace("-", "").isalpha():
        symptom = symptom[0].upper() + symptom[1:]
    link = section_of(rule["rule"])
    return f"| {symptom} | [{rule['rule']}]({link}) | {', '.join(rule['drivers'])} |"


def main() -> None:
    listing = subprocess.check_output([sys.argv[1], "--list-rules", "--report=json"])
    rules = json.loads(listing)["rules"]
    unknown = [rule["rule"] for rule in rules if not (rule["symptom"] and rule["effects"])]
    if unknown:
        sys.exit(f"these rules need .effects and .symptom: {', '.join(unknown)}")

    print(INTRODUCTION)
    for heading, effects in SECTIONS.items():
        print(f"\n## {heading}\n\n| What you see | Rule | Drivers |\n|---|---|---|")
        print(*(row(rule) for rule in rules if effects >= set(rule["effects"])), sep="\n")
        rules = [rule for rule in rules if not effects >= set(rule["effects"])]


if __name__ == "__main__":
    main()
