"""summarize_tests.py TESTLOG.json: repeats each skip and notice, and counts single tests."""

import json
import sys
from pathlib import Path


def main() -> None:
    passed = failed = skipped = 0
    for suite in map(json.loads, Path(sys.argv[1]).read_text().splitlines()):
        lines = (suite.get("stdout", "") + suite.get("stderr", "")).splitlines()
        failures = sum(line.startswith("not ok") for line in lines)
        failed += max(failures, suite["result"] not in ("OK", "SKIP"))
        for line in lines:
            if line.startswith("NOTICE"):
                print(line)
            elif line.startswith("ok") and " # SKIP " in line:
                print(f"SKIPPED: {suite['name']}: {line.split(' ', 2)[2].replace(' # SKIP', ':')}")
                skipped += 1
            elif line.startswith("ok"):
                passed += 1
    print(f"{passed} passed, {failed} failed, {skipped} skipped")


if __name__ == "__main__":
    main()
