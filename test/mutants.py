#!/usr/bin/env python3
"""Shows that the tests can fail: plants a fault in each pass, one at a time, in a copy of the tree.

A fault must be caught by the pass tests or by the rule's cases on a real driver.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from lab import tools

# The file, the right text, and the wrong one. Each fault still compiles.
FAULTS = [
    ("non_semantic", "!has_debug && !strcmp", "!strcmp"),
    ("version", "!is_constant(m, inst->arg[2])", "false"),
    ("repeated_built_in", "list_in_interfaces(m, first);", ""),
    ("byval_struct", "MOVE_ALL", "MOVE_NAMES"),
    ("copy_memory", "sized[3] = size;", "sized[3] = binary_with(m, SpvOpISub, size, 1);"),
    ("copy_logical", "scalarize_bodies(m, &functions);", ""),
    ("pointer_compare", "SpvOpSDiv", "SpvOpUDiv"),
    ("float_remainder", "is_above, is_below", "is_below, is_above"),
    ("mixed_width", "EMIT(m, op(shift),", "EMIT(m, SpvOpShiftLeftLogical,"),
    ("wide_arithmetic", "SpvOpULessThan, low, a", "SpvOpULessThanEqual, low, a"),
    ("aggregates", "transfer_annotations(m, inst->id, COPY_ALL, copy);", ""),
    ("composite_construct", "extract(m, part, lane)", "extract(m, part, 0)"),
    ("nested_insert", "indices[i - 1]", "0"),
    ("nested_extract", "inst->arg[last]", "0"),
    ("unit_array_chain", "piece.has_element = is_cut", "is_cut"),
    ("filled_table", "set_args(m, variable, variable->arg, 1);", ""),
    ("uniform_loop", "SpvOpBitwiseXor, test", "SpvOpBitwiseAnd, test"),
    ("parted_loop", "sides.count == 2", "sides.count == 3"),
    ("divergent_join", "never, join, side", "never, side, join"),
    ("stale_id", "from_end, from_start)", "from_start, from_end)"),
    ("barrier_tail", "!is_group_barrier(g, barrier)", "!g->cfg->items[barrier].ends_in_cut"),
    ("phi_edges", "take_detours(detours, source);", ""),
    ("typed_chains", "moves_in_units(m, &chain, element.size)", "true"),
    ("byte_chains", "int_type(m, 8)", "int_type(m, 16)"),
    ("overflow_tests", "width <= 32 ? HIGH_HALF", "width < 32 ? HIGH_HALF"),
    ("int16_wrap", "0xc7000000", "0xc6000000"),
    ("id_guard", "bits == 0xff ||", ""),
    ("invariant_choice", "== DIVERGENT &&", "!= DIVERGENT &&"),
    ("barrier_load", "cross_sources(p, node, overwritten);", ""),
    ("negation", "== BITS_OBSERVED", "!= BITS_OBSERVED"),
]
SUITES = ["readers", "chains", "arithmetic", "aggregates", "barriers", "loops", "negation"]
MODULES = [f"rules.test_{name}" for name in SUITES] + ["drivers.test_cases.Cured.test_cpu-2026_2"]


def first_failure(copy):
    tools.output(["ninja", "-C", copy / "build", "tools/spv-legalize", "test/run-kernel"])
    for module in MODULES:
        command = [sys.executable, "tap.py", module]
        result = tools.run(command, cwd=copy / "test", env={"SPVL_BUILD": str(copy / "build")})
        for line in result.stdout.decode().splitlines():
            if line.startswith("not ok"):
                return f"{module} {line.split(' ', 3)[3]}"
    return None


def main():
    assert {name for name, _, _ in FAULTS} == {path.stem for path in tools.ROOT.glob("passes/*.c")}
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        shutil.copytree(tools.ROOT, copy, ignore=shutil.ignore_patterns(".git", "build", "build-*"))
        tools.output(["meson", "setup", copy / "build", copy, "-Doptimization=0"])
        assert not first_failure(copy), "the tests fail with no fault"
        missed = 0
        for name, right, wrong in FAULTS:
            path = copy / f"passes/{name}.c"
            source = path.read_text()
            assert right in source, f"{name} no longer has {right}"
            path.write_text(source.replace(right, wrong, 1))
            failure = first_failure(copy)
            path.write_text(source)
            missed += not failure
            print(f"{name}: {f'caught by {failure}' if failure else 'MISSED'}", flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
