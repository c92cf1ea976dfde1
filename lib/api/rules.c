#include "api/rules.h"
#include "passes.h"

#include <string.h>

/* No rule may leave a shape that an earlier one rewrites. So instructions are lowered first, then
 * aggregates, then control flow, and last the chains and values that all of those leave. */
const Rule rule_table[] = {
    {"non-semantic", strip_non_semantic, "remove NonSemantic sets other than debug information",
     "A consumer may ignore a NonSemantic instruction set, but drivers refuse a module that "
     "imports one they do not know. The set and its instructions are removed. Debug information "
     "stays."},
    {"version", lower_version, "lower a 1.5 or 1.6 header to 1.4",
     "Older drivers refuse a module for its version word alone. The header becomes 1.4 if the "
     "module uses nothing newer. Otherwise the report names what does."},
    {"repeated-built-in", merge_repeated_built_ins, "use one variable for each built-in",
     "After spirv-link a module can have several variables for one built-in. Drivers recognise "
     "only the first, and fail to link. All uses go to that one."},
    {"byval-struct", wrap_byval_arguments, "wrap a by-value kernel argument in a struct",
     "Intel's drivers pass a ByVal kernel argument only if it is a struct. Any other type is put "
     "in a struct of one member, which has the same size and alignment for the host."},
    {"copy-memory", lower_copy_memory, "turn OpCopyMemory into OpCopyMemorySized",
     "Older readers lack OpCopyMemory. The sized form does the same and is known to all."},
    {"copy-logical", lower_copy_logical, "copy member by member in place of OpCopyLogical",
     "Older readers refuse or crash on OpCopyLogical. The aggregate values of its function are "
     "split into their members, which leaves nothing to copy."},
    {"pointer-compare", lower_pointer_arithmetic, "compare and subtract pointers as integers",
     "Older readers refuse or crash on OpPtrEqual, OpPtrNotEqual and OpPtrDiff, even where they "
     "claim SPIR-V 1.4. The pointers are converted to integers first."},
    {"float-remainder", lower_float_remainder, "compute OpFRem and OpFMod with fmod",
     "Intel's CPU runtime cannot build a kernel that has OpFRem or OpFMod. Both become OpenCL's "
     "fmod, OpFMod with a correction that gives the result the divisor's sign."},
    {"mixed-width", match_operand_widths, "give shifts and bit counts operands of one width",
     "SPIR-V lets a shift's amount and a bit count's result differ in width from the value. "
     "Drivers refuse the first and miscompute the second. An explicit conversion is added."},
    {"wide-arithmetic", expand_wide_arithmetic, "expand carries, borrows and extended products",
     "Most drivers refuse OpIAddCarry, OpISubBorrow, OpUMulExtended and OpSMulExtended. IGC "
     "merges their results into a phi of structs and then uses freed memory. Each becomes plain "
     "arithmetic, as does llvm-spirv's overflow helper, and phis of their results are split."},
    {"aggregates", scalarize_aggregates, "split struct and array values into their members",
     "Drivers crash on a struct or array value at a divergent merge, and form such values "
     "themselves from returns, loads and stores. Every aggregate value is split into its leaves, "
     "functions return through a pointer, and large values move through memory. Kernels and "
     "imported or exported functions keep their signatures."},
    {"composite-construct", lower_composite_construct, "build composites with inserts",
     "Readers take OpCompositeConstruct only from constants, one for each member. With run-time "
     "values or shorter vectors it becomes a series of inserts."},
    {"nested-insert", flatten_inserts, "insert one level at a time",
     "An OpCompositeInsert with several indices is refused where it enters a vector, and makes "
     "IGC lose a neighbouring member. It becomes one insert for each level."},
    {"nested-extract", split_vector_extracts, "extract a vector before its lane",
     "Every driver fails on an OpCompositeExtract whose indices pass through a struct or array "
     "into a vector. The vector is extracted first, then the lane."},
    {"unit-array-chain", bypass_unit_arrays, "do not index an array of length one at run time",
     "Intel's CPU runtime can crash on a loop whose access chain has a run-time index into an "
     "array of length one. The chain is cut there and goes on by pointer arithmetic."},
    {"filled-table", start_table_lifetimes, "give a private table of constants a lifetime",
     "Intel's CPU runtime can lose the constants that fill a private table, such as its zeros, if "
     "the table is indexed at run time. It does not if the variable has an OpLifetimeStart, so "
     "one is added."},
    {"barrier-tail", funnel_barrier_tails, "give a conditional barrier's region one way out",
     "PoCL hangs when work-items leave the region of a conditional barrier for different blocks. "
     "All edges out of the region go through one new block with a barrier, which exactly those "
     "work-items reach that passed the first."},
    {"uniform-loop", disguise_uniform_loops, "keep barriers out of a loop that is reached apart",
     "PoCL adds barriers to a loop whose exit test all work-items share, even inside a divergent "
     "loop, and the results are wrong. The bound is xored with a zero that seems to depend on the "
     "local id."},
    {"parted-loop", fork_before_parted_loops, "keep each work-item's result of a divergent loop",
     "Where work-items leave a loop at different times and then pass a barrier, PoCL can "
     "give all of them the same result. The kernel starts with an `if else` that seems to "
     "diverge, after which PoCL takes no value for shared."},
    {"divergent-join", shorten_divergent_joins, "show the vectorizer where two long sides meet",
     "Where both sides of a divergent branch have loops or branches of their own, Intel's CPU "
     "runtime can miss their join, and gives all work-items the same value there. One side gets "
     "an edge straight to the join, which is never taken."},
    {"phi-edges", split_repeated_edges, "leave one edge from a block into a phi",
     "Older readers crash or pick the wrong value when a switch or branch has several edges to a "
     "block with a phi. The edges go through a new block."},

    /* The last stage. */
    {"typed-chains", retype_byte_chains, "index a private table by its own element type",
     "This cures the bug of byte-chains in a better way, where the chain is known to point into "
     "an array variable whose elements fit its steps. IGC can then keep the table in registers."},
    {"byte-chains", flatten_byte_chains, "turn chains over [N x i8] into byte offsets",
     "LLVM writes pointer arithmetic as an access chain over an array of N bytes. In private "
     "memory IGC scales the index N times too far, and silently reads the wrong element. The "
     "chain becomes one step over single bytes."},
    {"overflow-tests", hide_overflow_tests, "hide hand-written tests for a product's overflow",
     "IGC recognises a test of a product's high half, or a product divided again, as an overflow "
     "check, and then crashes as it does on wide-arithmetic. The tested value is xored with a "
     "zero that the optimizer cannot see."},
    {"int16-wrap", wrap_int16_results, "wrap 16-bit results before a signed use",
     "IGC keeps the result of 16-bit arithmetic in a wider accumulator, and a signed min, max, "
     "clamp, abs, comparison or shift then reads it without wrap-around. The value is passed "
     "through a float, which is exact and which the optimizer leaves alone."},
    {"id-guard", hide_wrapped_id_guards, "hide a kernel's guard on an id that wraps",
     "Intel's CPU runtime turns a guard on an id into loop bounds, as if the id had not been "
     "masked, truncated or added to with overflow, and the wrong work-items run. Such a guard is "
     "made opaque. A plain `if (i < n)` is left as it is."},
    {"invariant-choice", pin_invariant_choices, "keep a work-item's fixed choice inside its loop",
     "Where a loop chooses between values that all work-items share, by a condition that differs "
     "among them but not between turns, Intel's CPU runtime gives every work-item the first one's "
     "result. The condition is made to look as if it changed on each turn."},
    {"stale-id", compute_global_ids, "compute the global id from the local one",
     "Between a barrier or loop and a conditional one, PoCL gives a group's first work-item the "
     "global id of the next group's. The id is computed from the group's id, its size, the offset "
     "and the local id."},
    {"barrier-load", pin_loads_across_barriers, "keep a load on its side of a barrier",
     "PoCL repeats a load after a barrier rather than save its value, and so reads data that has "
     "been overwritten since. A load is made volatile if its value crosses a barrier and its "
     "memory may be written."},
    {"negation", hide_negations, "hide negation in code that synchronises",
     "Intel's CPU runtime shares a negated value among work-items across a barrier, and silently "
     "gives wrong results. Negation becomes a subtraction from a hidden -0.0, or a flip of the "
     "sign bit where the bits matter. So do the shapes that the driver turns into a negation."},
};

bool is_in_last_stage(const Rule *rule)
{
    enum { LAST_STAGE_RULES = 9 };
    return rule >= rule_table + COUNT_OF(rule_table) - LAST_STAGE_RULES;
}

size_t spvl_rule_count(void)
{
    return COUNT_OF(rule_table);
}

RuleSet every_rule(void)
{
    return ((RuleSet)1 << COUNT_OF(rule_table)) - 1;
}

static const Rule *find_rule(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(rule_table); i++) {
        if (!strncmp(rule_table[i].name, name, length) && !rule_table[i].name[length])
            return &rule_table[i];
    }
    return NULL;
}

RuleSet rule_named(const char *name, size_t length)
{
    const Rule *rule = find_rule(name, length);
    return rule ? (RuleSet)1 << (rule - rule_table) : 0;
}

const char *spvl_rule_name(size_t index)
{
    return index < COUNT_OF(rule_table) ? rule_table[index].name : NULL;
}

const char *spvl_rule_summary(const char *rule)
{
    const Rule *found = rule ? find_rule(rule, strlen(rule)) : NULL;
    return found ? found->summary : NULL;
}

const char *spvl_rule_explanation(const char *rule)
{
    const Rule *found = rule ? find_rule(rule, strlen(rule)) : NULL;
    return found ? found->explanation : NULL;
}
