/* Intel's CPU runtime cannot vectorize a loop with several entries. But an optimizer may give the
 * loop one header first, and the vectorizer gets some of those wrong. */
#include "analysis/loops.h"
#include "intel_cpu/scalar.h"
#include "rule.h"

static const Inst *find_tangled_loop(Module *m, const Function *function)
{
    if (!is_irreducible(m, function))
        return NULL;
    const Cfg *cfg = cfg_of(m, function);
    uint32_t block = 0;
    while (!cfg->loops->irreducible[block])
        block++;
    return cfg->items[block].terminator;
}

static void keep_tangled_loops_scalar(Module *m)
{
    keep_scalar(m, find_tangled_loop, "a loop has several entries");
}

const Rule tangled_loops_rule = {
    NAMED("tangled-loops"),
    .run = keep_tangled_loops_scalar,
    .summary = "keep the vectorizer off a loop with several entries",
    .explanation = "Intel's CPU runtime can vectorize a loop that is entered in several places "
                   "wrongly. The kernel gets an endless loop that it never enters, and is then not "
                   "vectorized.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "wrong values in a kernel that jumps into a loop",
    .advice = "do not jump into a loop",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
