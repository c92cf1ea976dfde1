#!/usr/bin/env python3
"""mutants.py [NAME...]: shows that the tests can fail, by planting faults in a copy of the tree.

Each fault is planted alone, and must be caught without a real driver. A NAME picks the faults in a
file or a folder, such as `barrier_tail`, `pocl` or `lib`.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from lab import tools


class Fault(NamedTuple):
    """The first `right` in the file becomes `wrong`, which still compiles."""

    file: str
    right: str
    wrong: str
    tests: str = ""  # to try first. A rule's own are the default

    def path(self, root: Path) -> Path:
        return root / f"{self.file}.c"

    def first_tests(self) -> str:
        return self.tests or "rules.{1}.test_{2}".format(*self.file.split("/"))


TAIL = "rules.pocl.test_barrier_tail.BarrierTail"
UNIFORMITY = "rules.pocl.test_barrier_tail.Uniformity"
UNIFORM_LOOP = "rules.pocl.test_uniform_loop"
CHOICE = "rules.intel_cpu.test_invariant_choice"
JOIN = "rules.intel_cpu.test_divergent_join"
NEGATION = "rules.intel_cpu.test_negation"
BUILDER = "product.test_builder"
FEATURES = "rules.features.test_"

RULE_FAULTS = [
    (
        "hints/debug_info",
        "drop_sets(m, is_inert_set)",
        "drop_sets(m, is_inert_set ? is_debug_set : NULL)",
    ),
    (
        "hints/shader_debug_info",
        "is_debug_set(m, set) && is_non_semantic_set(m, set)",
        "is_non_semantic_set(m, set) && !is_debug_set(m, set)",
    ),
    ("hints/intel_hints", "ALLOW_CONTRACT | ALLOW_REASSOC", "ALLOW_CONTRACT"),
    ("hints/fpga_hints", "0xffff0000", "0xffffff00"),
    (
        "hints/launch_hints",
        "{MAXIMUM_REGISTERS, NAMED_MAXIMUM_REGISTERS}",
        "{MAXIMUM_REGISTERS, MAXIMUM_REGISTERS}",
    ),
    ("hints/cache_controls", "CACHE_CONTROL_STORE = 6443", "CACHE_CONTROL_STORE = 6442"),
    ("hints/uniform_hints", "{SpvDecorationUniform,", "{SpvDecorationUniformId,"),
    (
        "hints/float_controls2",
        "!allows_contraction(optional_word",
        "allows_contraction(optional_word",
    ),
    ("readers/optnone", 'drop_extension(m, "SPV_EXT_optnone");', ""),
    (
        "readers/decorate_string",
        "change_opcode(m, SpvOpMemberDecorateString, SpvOpMemberDecorate);",
        "",
    ),
    (
        "readers/mode_ids",
        "return SpvExecutionModeLocalSizeHint;",
        "return SpvExecutionModeLocalSize;",
    ),
    ("strict/declarations", "!is_enabled(d, info->implied);", "false;"),
    ("strict/repeated_decorations", "first && is_same(", "first && !is_same("),
    ("strict/block_order", "label > branch", "label != branch"),
    ("strict/late_variables", "if (initializer)", "if (false)"),
    (
        "strict/lifetimes",
        "id_get(&is_unmarked, pointer_origin(m, marked_pointer(marker)))",
        "false",
    ),
    ("strict/odd_vectors", "|| id_get(has_value, id)", "|| !has_value"),
    ("strict/interfaces", "complete_interfaces(m)", "{0}"),
    ("readers/constant_pointers", "? chain->indices[1]", "? chain->indices[0]"),
    ("rusticl/address_tables", "offset + start", "start"),
    ("readers/constant_expressions", "note_mentions(&e, SpvOpExecutionModeId);", ""),
    ("readers/built_in_chains", "if (first_bit)", "if (false)"),
    ("rusticl/program_variables", "word(user, COPY_MEMORY_TARGET) != pointer", "pointer"),
    ("rusticl/device_scope", "result_at + 2U", "result_at + 3U"),
    ("rusticl/signed_modulo", "number > 0", "number != 0"),
    (
        "rusticl/funnel_shift",
        "constant(m, rest->type, width - 1)",
        "constant(m, rest->type, width)",
    ),
    ("readers/pointer_bitcast", "is_vector(m, from)", "false"),
    ("readers/generic_cast", "&& !is_vector(m, target)", ""),
    ("readers/unequal_shuffle", "&& lane != UINT32_MAX", ""),
    ("pocl/dont_inline", "has_role(m, function, CALLED)", "true"),
    ("pocl/local_in_helper", "mark_callers(m, &search.users);", ""),
    (
        "intel_cpu/triple_calls",
        "i = TYPE_FUNCTION_RETURN_TYPE",
        "i = TYPE_FUNCTION_PARAMETER_0_TYPE",
    ),
    ("readers/same_target", "== SpvOpSelectionMerge", "== SpvOpLoopMerge"),
    ("pocl/undefined_arguments", "remove_inst(m, marker);", "continue;"),
    ("rusticl/function_names", "|| *name_of(m, id)", ""),
    ("readers/non_semantic", "!has_set(m, is_non_semantic_set) &&", ""),
    ("hints/max_error", "is_half ? ULPS_1 :", "!is_half ? ULPS_1 :"),
    ("rusticl/unaligned_locals", "i * width / 8, width", "i, width"),
    ("rusticl/imported_built_ins", "constant(m, type, is_size)", "constant(m, type, !is_size)"),
    ("features/poison", "amount < int_width", "amount <= int_width"),
    ("features/untyped_pointers", "[0] = base;", "[0] = chain->base + 0 * base;"),
    (
        "features/fma",
        "inst->arg[1], inst->arg[2]",
        "inst->arg[2], inst->arg[1]",
        FEATURES + "formulas",
    ),
    (
        "features/integer_dot",
        "drop_feature(m, &integer_dot);",
        "(void)integer_dot;",
        FEATURES + "formulas",
    ),
    ("features/wide_dot", " || int_width(m, inst->type) != 32", "", FEATURES + "formulas"),
    ("features/narrow_atomics", "atomic, 32)", "atomic, width)", FEATURES + "atomics"),
    ("features/half_atomics", "(m, 16)", "(m, 32)", FEATURES + "atomics"),
    ("features/float_atomics", "(m, 32)", "(m, 64)", FEATURES + "atomics"),
    ("features/double_atomics", "(m, 64)", "(m, 32)", FEATURES + "atomics"),
    ("features/generic_atomics", "atomic, from + 1)", "atomic, 2)", FEATURES + "atomics"),
    (
        "features/bfloat16_conversion",
        "SpvFPRoundingModeRTE",
        "SpvFPRoundingModeRTZ",
        FEATURES + "small_floats",
    ),
    (
        "features/bfloat16",
        "drop_feature(m, &bfloat16)",
        "(void)bfloat16",
        FEATURES + "small_floats",
    ),
    ("features/half_calls", '"acsil"', '"acil"', FEATURES + "small_floats"),
    ("features/half_rounding", "!= UINT32_MAX", "== UINT32_MAX", FEATURES + "small_floats"),
    ("features/half_math", "is_vector(m, inst->type) ||", "", FEATURES + "small_floats"),
    (
        "features/mask_casts",
        "has_boolean_vector |= is_bool",
        "has_boolean_vector &= is_bool",
        FEATURES + "formulas",
    ),
    (
        "features/odd_built_ins",
        "OpenCLstd_Clz, top, low",
        "OpenCLstd_Clz, low, top",
        FEATURES + "odd_integers",
    ),
    ("features/odd_integers", "widen_integers(m) &&", "widen_integers(m) ||"),
    ("features/integer_extension", "drop_extension(m, newer);", "", FEATURES + "odd_integers"),
    (
        "features/bit_reverse",
        "lower_groups ^= lower_groups <<",
        "lower_groups ^= lower_groups >>",
        FEATURES + "formulas",
    ),
    ("features/bit_fields", "if (!has_op(m, SpvOpBitReverse))", "", FEATURES + "formulas"),
    ("features/size_of", "size_of(m, type)", "size_of(m, inst->type)", FEATURES + "formulas"),
    ("readers/private_initializer", "arg_count(variable) - 1", "arg_count(variable)"),
    ("readers/version", "!is_constant(m, lane) ||", ""),
    ("readers/repeated_built_in", "first->type != repeat->type ||", "false &&"),
    ("readers/byval_struct", "MOVE_ALL", "MOVE_NAMES"),
    ("readers/copy_memory", "type, to, from,", "type, from, to,"),
    ("readers/pointer_compare", "binary_with(m, SpvOpSDiv", "binary_with(m, SpvOpUDiv"),
    ("readers/float_remainder", "is_above, is_below", "is_below, is_above"),
    ("readers/mixed_width", "EMIT(m, op(shift),", "EMIT(m, SpvOpShiftLeftLogical,"),
    ("readers/composite_construct", "extract(m, part, lane)", "extract(m, part, 0)"),
    ("readers/nested_insert", "indices[i - 1]", "0"),
    ("readers/nested_extract", "inst->arg[last]", "0"),
    ("readers/phi_edges", "take_detours(detours, source);", ""),
    ("aggregates/copy_logical", "scalarize_bodies(m, &functions);", ""),
    ("aggregates/wide_arithmetic", "SpvOpULessThan, low, a", "SpvOpULessThanEqual, low, a"),
    ("aggregates/aggregates", "transfer_annotations(m, inst->id, COPY_ALL, copy);", ""),
    ("intel_cpu/unit_array_chain", "piece.has_element = is_cut", "is_cut"),
    ("intel_cpu/filled_table", "arg_count(variable) - 1", "arg_count(variable)"),
    ("pocl/skipped_barrier", "loop = loop->parent", "loop = NULL"),
    ("pocl/open_arms", " && is_self_contained(m, cfg, arm)", ""),
    ("intel_cpu/mixed_joins", "!joins.decides_on_barrier[*branch] && ", ""),
    ("intel_cpu/tangled_barriers", "joins.decides_on_barrier[*branch] && ", ""),
    ("intel_cpu/barrier_calls", "is_dont_inline(function) && ", ""),
    ("intel_cpu/local_alignment", "= layout.align;", "= (uint32_t)layout.size;"),
    ("intel_cpu/local_reread", "written |= AS_ON_ENTRY;", "written |= WRITTEN;"),
    ("intel_cpu/threaded_jumps", "variable_count > 1", "variable_count > 2"),
    ("intel_cpu/private_phis", "addresses < 2", "addresses < 1"),
    ("intel_cpu/private_tails", "tails[block] = joined;", "(void)joined;"),
    ("aggregates/unaligned_members", "< layout.align", "<= layout.align"),
    ("intel_cpu/tangled_loops", "!is_irreducible(m, function)", "true"),
    ("intel_cpu/dead_ends", "(block && only", "(!block && only"),
    ("intel_cpu/lone_sub_groups", "sign - 1", "sign"),
    ("intel_cpu/merged_id", " || !is_late(flow, read)", ""),
    ("intel_cpu/mixed_exits", "has_barrier[header] ||", ""),
    ("intel_cpu/divergent_join", "never, join, side", "never, side, join"),
    ("intel_cpu/invariant_choice", "(is_early_exit &&", "(false &&"),
    ("intel_cpu/masked_index", "operands | SUM", "operands"),
    ("readers/irreducible_loop", "operands, ++number", "operands, number++"),
    ("intel_cpu/id_guard", "SpvBuiltInGlobalSize), 0)", "SpvBuiltInGlobalSize), 1)"),
    ("intel_cpu/negation", "== BITS_OBSERVED", "!= BITS_OBSERVED"),
    ("intel_gpu/typed_chains", "moves_in_units(m, &chain, element.size)", "true"),
    ("intel_gpu/byte_chains", "int_type(m, 8)", "int_type(m, 16)"),
    ("intel_gpu/overflow_tests", "width <= 32 ? HIGH_HALF", "width < 32 ? HIGH_HALF"),
    ("intel_gpu/int16_wrap", "width == 16 ? UNWRAPPED : EXTENDED", "UNWRAPPED"),
    ("pocl/local_name", " && name[strlen(prefix)] == '.'", ""),
    ("pocl/barrier_tail", "demote_values(m, function);", ";"),
    ("pocl/uniform_loop", "survey->compiled.culprit &&", "survey->written.culprit &&"),
    ("pocl/parted_loop", "survey->compiled.last_barrier &&", ""),
    ("pocl/stale_id", "from_end, from_start)", "from_start, from_end)"),
    ("pocl/barrier_load", "risk.in_callers | (may_cross", "(may_cross"),
]
ANALYSIS_FAULTS = [
    (
        "intel_cpu/joins",
        "ways[block] == SEVERAL_WAYS && ",
        "",
        "rules.intel_cpu.test_mixed_joins",
    ),
    (
        "intel_cpu/scalar",
        "== WIDE_SUB_GROUPS",
        "!= NO_SUB_GROUPS",
        "rules.intel_cpu.test_tangled_loops",
    ),
    (
        "features/untyped_uses",
        "return inst->type;\n    case SpvOpStore",
        "return 0;\n    case SpvOpStore",
        FEATURES + "untyped_pointers",
    ),
    ("features/untyped_values", "position - 1", "position", FEATURES + "untyped_pointers"),
    ("features/dots", "b, i, is_signed", "b, i, !is_unsigned", FEATURES + "formulas"),
    ("features/atomics", "unary(m, SpvOpSNegate, offset)", "offset", FEATURES + "atomics"),
    ("features/widen", "OP_CHAIN) ? SIGNS", "OP_CHAIN) ? ZEROS", FEATURES + "odd_integers"),
    ("features/packing", "access->at | access->align", "access->align", FEATURES + "odd_integers"),
    (
        "features/pairs",
        "SpvOpULessThan, sum.low",
        "SpvOpULessThanEqual, sum.low",
        FEATURES + "odd_integers",
    ),
    ("pocl/safe_shapes", "loop->exit_count > 1", "loop->exit_count > 2", TAIL),
    ("pocl/safe_shapes", "if (ending == AFTER_BRANCH)", "if (false)", TAIL),
    ("pocl/safe_shapes", "shape->is_conditional = true;", "", "rules.pocl.test_stale_id"),
    ("pocl/survey", "is_trusted && callee.adds_barriers", "false", UNIFORM_LOOP),
    ("pocl/steering", "int_type(m, 8), 0", "int_type(m, 32), 0", UNIFORM_LOOP),
    ("pocl/cbs", "? reload(d, value) : value", "? value : value", TAIL),
    ("pocl/cbs", "(!found || is_certain)", "!found", TAIL),
    (
        "pocl/gates",
        "BACKWARDS), loop->header, 0)",
        "BACKWARDS), 0, 0)",
        "rules.pocl.test_parted_loop",
    ),
    (
        "pocl/lifetimes",
        "(place->read_ahead | l->unfenced)",
        "l->unfenced",
        "rules.pocl.test_barrier_load",
    ),
    ("intel_cpu/outcomes", "return is_visibly_divergent(m, value);", "return true;", CHOICE),
    ("pocl/pins", "i < 2; i++", "i < 1; i++", "rules.pocl.test_barrier_load"),
    ("intel_cpu/variance", "return depths & bits_down_to(loop);", "return depths;", CHOICE),
    ("intel_cpu/variance", "changing & 1 ?", "changing ?", CHOICE),
    ("intel_cpu/id_tests", "bits == 0xff ||", "", "rules.intel_cpu.test_id_guard"),
]
LIBRARY_FAULTS = [
    ("analysis/uniformity", "if (count > 1 ||", "if (count > 2 ||", UNIFORMITY),
    ("analysis/uniformity", "SpvBuiltInSubgroupMaxSize", "SpvBuiltInSubgroupSize", UNIFORMITY),
    ("analysis/uniformity", "flow_input(flow, id_node(m, phi->arg[i]));", ";", UNIFORMITY),
    ("analysis/control_dependence", "at != joins[block] && ", "", TAIL),
    ("analysis/loops", "return unsorted;", "return false;", TAIL),
    ("analysis/loops", "loop->size += inner->size;", "", TAIL),
    ("analysis/built_in_names", '"get_group_id"', '"get_group"', UNIFORMITY),
    ("analysis/flow", "add_facts(flow, node, evaluate(flow, node));", "", UNIFORMITY),
    ("analysis/effects", "mark_callers(m, marked);", "", NEGATION),
    ("analysis/sources", "list_add(&stores->into, memory, STRAY_STORES);", "", UNIFORMITY),
    ("ir/interfaces", "edits(m)->version >= VERSION_1_4", "edits(m)->version > VERSION_1_4", "rules.strict.test_interfaces"),
    ("ir/control", "splice_order(splice) > splice_order", "splice_order(splice) < splice_order", BUILDER),
    ("ir/features", " && !has_capability(m, capability)", "", BUILDER),
    ("transform/detours", "detour ? detour : phi->arg[i + 1]", "phi->arg[i + 1]", JOIN),
    ("transform/hide", "SpvBuiltInWorkDim), 2)", "SpvBuiltInWorkDim), 1)", CHOICE),
    ("transform/lower", "layout.is_known && !layout.size", "false", "rules.readers.test_copy_memory"),
    ("api/targets", '{POCL, POCL_6, "6"}', '{POCL, POCL_7_1, "6"}', TAIL),
    ("api/step", "if (rewrites)", "if (true)", TAIL),
]  # fmt: skip
FAULTS = [
    *(Fault(f"passes/{file}", *rest) for file, *rest in RULE_FAULTS + ANALYSIS_FAULTS),
    *(Fault(f"lib/{file}", *rest) for file, *rest in LIBRARY_FAULTS),
]
TARGETS = [
    "test/spv-legalize-checked",
    "test/builder-test",
    "test/run-kernel",
    "tools/spv-legalize",
]
ALL_TESTS = [["discover", "-s", "rules", "-t", "."], [BUILDER]]


def first_failure(copy: Path, suites: list[list[str]]) -> str | None:
    tools.output(["ninja", "-C", copy / "build", *TARGETS])
    for suite in suites:
        result = tools.run(
            [sys.executable, "-m", "unittest", *suite, "--failfast"],
            cwd=copy / "test",
            timeout=900,
            env={"SPVL_BUILD": str(copy / "build")},
        )
        if result.returncode:
            failed = re.search(r"(?m)^(?:FAIL|ERROR): \S+ \((\S+)\)", result.stderr.decode())
            assert failed and "_FailedTest" not in failed[1], result.stderr.decode()
            return failed[1]
    return None


def choose_faults(names: list[str]) -> list[Fault]:
    pipeline = re.findall(r"(?m)^\w+/\S+", (tools.ROOT / "passes/pipeline.txt").read_text())
    rules = {line.replace("-", "_") for line in pipeline}
    if unmatched := rules ^ {file for file, *_ in RULE_FAULTS}:
        sys.exit(f"each rule needs a fault: {', '.join(sorted(unmatched))}")
    if stale := [
        fault for fault in FAULTS if fault.right not in fault.path(tools.ROOT).read_text()
    ]:
        sys.exit("\n".join(f"{fault.file}.c no longer has {fault.right}" for fault in stale))
    wanted = {name.replace("-", "_") for name in names}
    if unknown := wanted - {part for fault in FAULTS for part in fault.file.split("/")}:
        sys.exit(f"no fault is in {', '.join(sorted(unknown))}")
    return [fault for fault in FAULTS if not wanted or wanted & set(fault.file.split("/"))]


def main() -> None:
    faults = choose_faults(sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        shutil.copytree(tools.ROOT, copy, ignore=shutil.ignore_patterns(".git", "build", "build-*"))
        tools.output(
            ["meson", "setup", copy / "build", copy, "-Dtests=enabled", "-Doptimization=0"]
        )
        if failure := first_failure(copy, ALL_TESTS):
            sys.exit(f"{failure} fails with no fault")
        missed = 0
        for fault in faults:
            source = fault.path(copy).read_text()
            fault.path(copy).write_text(source.replace(fault.right, fault.wrong, 1))
            failure = first_failure(copy, [[fault.first_tests()], *ALL_TESTS])
            fault.path(copy).write_text(source)
            missed += not failure
            verdict = f"caught by {failure}" if failure else "MISSED"
            print(f"{fault.file}: {fault.right}: {verdict}", flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
