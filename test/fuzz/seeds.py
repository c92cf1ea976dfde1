"""python3 -m fuzz.seeds FOLDER, from test/: writes the modules that the fuzzer starts from."""

import hashlib
import sys
from pathlib import Path

from differential.generators import SPIRV_MIX_SEEDS, first_seed
from differential.kernels import make_kernel
from lab.cases import CASES
from lab.producers import PRODUCERS, has_producer


def save(folder: Path, module: bytes) -> None:
    (folder / hashlib.sha256(module).hexdigest()[:16]).write_bytes(module)


def main() -> None:
    folder = Path(sys.argv[1])
    for case in CASES:
        save(folder, case.module())
    seeds = [*range(SPIRV_MIX_SEEDS, SPIRV_MIX_SEEDS + 256)]
    if all(map(has_producer, PRODUCERS)):
        seeds += [*range(64), *range(first_seed("c-flow"), first_seed("c-flow") + 256)]
    for seed in seeds:
        kernel = make_kernel(seed)
        if kernel:
            save(folder, kernel.module)


if __name__ == "__main__":
    main()
