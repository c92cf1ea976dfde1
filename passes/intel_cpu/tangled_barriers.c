/* The vectorizer of Intel's older CPU runtime goes wrong in many ways where barriers lie among
 * branches that do not nest. No rewrite of the branches cures them all. */
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "intel_cpu/joins.h"
#include "intel_cpu/scalar.h"
#include "rule.h"

/* Work-items may leave a loop in different iterations if they skip its barrier, and mixed-exits
 * cannot disguise those exits. */
static const Inst *find_tangled_exit(Module *m, Cfg *cfg)
{
    const LoopTree *loops = loop_tree(m, cfg);
    bool *is_seen = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        const Loop *loop = loops->innermost[block];
        if (!loop || !may_wait_in(m, &cfg->items[block]))
            continue;
        for (; loop && !is_seen[loop->header]; loop = loop->parent) {
            is_seen[loop->header] = true;
            if (loop->exit_count > 1 &&
                !dominates(dominator_tree(m, cfg, FORWARDS), block, loop->latch) &&
                may_diverge(m, label_id(&cfg->items[loop->header])))
                return cfg->items[block].terminator;
        }
    }
    return NULL;
}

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
    return find_tangled_exit(m, cfg);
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
