#!/usr/bin/env python3
"""digest.py OUTPUT TEXT FILE...: hashes all that shapes the library's output, for its cache key."""

import hashlib
import sys
from pathlib import Path


def main() -> None:
    digest = hashlib.sha256(sys.argv[2].encode())
    for name in sys.argv[3:]:
        digest.update(Path(name).read_bytes())
    Path(sys.argv[1]).write_text(f"#define SOURCE_DIGEST UINT64_C(0x{digest.hexdigest()[:16]})\n")


if __name__ == "__main__":
    main()
