#!/usr/bin/env python3
"""prefix.py OUTPUT HEADER...: gives each function and table of the headers a private link name.

The source keeps its short names, and the static library cannot clash with the program around it.
"""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(
    r"^(?:PRINTF_LIKE\(\d\) )?(?!static|typedef)\w[\w *]*[ *](?!spvl_)(\w+)[(\[]", re.MULTILINE
)


def main() -> None:
    text = "".join(Path(header).read_text() for header in sys.argv[2:])
    names = sorted(set(DECLARATION.findall(text)))
    Path(sys.argv[1]).write_text("".join(f"#define {name} spvl__{name}\n" for name in names))


if __name__ == "__main__":
    main()
