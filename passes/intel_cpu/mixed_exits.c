/* Where work-items leave a loop by different exits, and a test on the way to one is uniform, the
 * vectorizer of Intel's CPU runtime can give them each other's values from the loop. It is right if
 * all of the tests look divergent. */
#include "analysis/calls.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "intel_cpu/scalar.h"
#include "rule.h"
#include "transform/hide.h"

/* By header. Work-items leave such a loop together, whatever its tests look like. */
static const bool *find_loops_with_barriers(Module *m, const Cfg *cfg, const LoopTree *loops)
{
    bool *found = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        const Loop *loop = loops->innermost[block];
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
            for (; op(inst) == SpvOpControlBarrier && loop && !found[loop->header];
                 loop = loop->parent)
                found[loop->header] = true;
        }
    }
    return found;
}

static bool decides_among_exits(Module *m, Cfg *cfg, uint32_t block)
{
    const Loop *loop = cfg->loops->innermost[block];
    if (!loop || (loop->exit_count == 1 && !leaves_loop(cfg, loop->parent, block)))
        return false;
    return is_exiting(cfg, block) || may_leave_loop_before_join(m, cfg, block);
}

static void disguise_exits(Module *m, const Function *function)
{
    Cfg *cfg = cfg_of(m, function);
    const LoopTree *loops = loop_tree(m, cfg);
    const bool *has_barrier = NULL;
    for (uint32_t number = 0; number < cfg->count; number++) {
        const Block *block = &cfg->items[number];
        if (!decides_among_exits(m, cfg, number) || is_visibly_divergent(m, test_of(block)))
            continue;
        uint32_t header = loops->innermost[number]->header;
        has_barrier = has_barrier ? has_barrier : find_loops_with_barriers(m, cfg, loops);
        if (has_barrier[header] || !may_diverge(m, label_id(&cfg->items[header])))
            continue;
        make_look_divergent(m, block->terminator);
    }
}

static void disguise_mixed_exits(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        if (may_loop(m, function) && may_run(m, function) && !stays_scalar(m, function))
            disguise_exits(m, function);
    }
}

const Rule mixed_exits_rule = {
    NAMED("mixed-exits"),
    .run = disguise_mixed_exits,
    .summary = "make all exits of a divergent loop look divergent",
    .explanation = "Where work-items leave a loop by different exits, and one has a uniform test, "
                   "Intel's CPU runtime can give them each other's values from the loop. That test "
                   "is made to look as if it depended on the local id.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "work-items get each other's values from a loop with a `break` or `return`",
    .advice = "declare the built-in ids and sizes as vectors of three size_t",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
