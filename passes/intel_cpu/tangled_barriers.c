/* The vectorizer of Intel's older CPU runtime goes wrong in many ways where barriers lie among
 * branches that do not nest. No rewrite of the branches cures them all. */
#include "analysis/effects.h"
#include "analysis/uniformity.h"
#include "intel_cpu/joins.h"
#include "intel_cpu/scalar.h"
#include "rule.h"

/* mixed-joins cannot disguise a branch that decides on a barrier. */
static const Inst *find_tangled_barrier(Module *m, const Function *function)
{
    Id id = function->begin->id;
    if (!id_get(waiting_functions(m), id) || !id_get(branching_functions(m), id))
        return NULL;
    Cfg *cfg = cfg_of(m, function);
    MixedJoins joins = find_mixed_joins(m, cfg);
    FOR_EACH (uint32_t, branch, joins.branches) {
        const Block *block = &cfg->items[*branch];
        if (joins.decides_on_barrier[*branch] && !is_visibly_divergent(m, test_of(block)))
            return block->terminator;
    }
    return NULL;
}

static void keep_tangled_barriers_scalar(Module *m)
{
    keep_scalar(m, find_tangled_barrier,
                "the paths around a conditional barrier meet divergent ones");
}

const Rule tangled_barriers_rule = {
    NAMED("tangled-barriers"),
    .run = keep_tangled_barriers_scalar,
    .summary = "keep the vectorizer off barriers among tangled branches",
    .explanation = "Intel's older CPU runtime vectorizes a kernel wrongly if the paths around a "
                   "conditional barrier meet divergent ones. The kernel gets an endless loop that "
                   "it never enters, and is then not vectorized.",
    .effects = SPVL_WRONG_RESULTS | SPVL_HANG,
    .symptom = "wrong values or a hang, with a conditional barrier among `goto`s or early returns",
    .advice = "use no `goto`, and return early only before or after the code that has barriers",
    .needs[INTEL_CPU] = {.evidence = "wrong results and hangs on 2024.2.1",
                         .absent_in = NEWER_CPUS},
};
