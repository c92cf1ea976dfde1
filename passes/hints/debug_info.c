/* rusticl validates debug information, though it makes no use of it, and llvm-spirv writes hardly
 * any that is valid. */
#include "hints/dropping.h"
#include "rule.h"

/* The other NonSemantic sets may refer to debug information. */
static bool is_inert_set(const Module *m, Id set)
{
    return is_debug_set(m, set) || is_non_semantic_set(m, set);
}

static void drop_debug_info(Module *m)
{
    if (has_set(m, is_debug_set))
        drop_sets(m, is_inert_set);
}

const Rule debug_info_rule = {
    NAMED("debug-info"),
    .run = drop_debug_info,
    .summary = "remove debug information of every form",
    .explanation = "rusticl validates debug information, and most of what llvm-spirv writes is "
                   "invalid. The debug instruction sets are removed. Names and OpLine stay.",
    .effects = SPVL_REFUSAL,
    .symptom = "with -g, `has not been defined` or `expected operand` about a `Debug` instruction",
    .loses = "debug information",
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 refuse llvm-spirv's"},
};
