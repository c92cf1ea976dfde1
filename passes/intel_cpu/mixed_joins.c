/* Where both a uniform branch and a divergent one decide whether a block runs, the vectorizer of
 * Intel's older CPU runtime can merge the wrong values after it. It is right if both look
 * divergent. */
#include "analysis/calls.h"
#include "analysis/control_dependence.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

/* A loop's exit decides on all of its body, which is the matter of mixed-exits. */
static bool leads_in(const Cfg *cfg, uint32_t decider, uint32_t block)
{
    return !is_exiting(cfg, decider) ||
           !loop_contains(cfg->loops, cfg->loops->innermost[decider], block);
}

static bool is_mixed_join(Module *m, const Cfg *cfg, uint32_t block)
{
    const IdLists *deciders = &cfg->dependence->deciders;
    uint32_t first = cfg->count;
    bool has_several = false;
    FOR_EACH_LISTED (decider, deciders, block) {
        if (leads_in(cfg, decider, block)) {
            has_several |= first != cfg->count && first != decider;
            first = decider;
        }
    }
    FOR_EACH_LISTED (decider, deciders, block) {
        if (has_several && leads_in(cfg, decider, block) &&
            may_diverge(m, test_of(&cfg->items[decider])))
            return true;
    }
    return false;
}

/* Work-items take such a branch together, whatever the tests around it look like. */
static bool *find_branches_to_barriers(Module *m, Cfg *cfg)
{
    Numbers blocks = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
            if (may_wait(m, inst))
                PUSH(&m->scratch, blocks, block);
        }
    }
    bool *marks = NEW(&m->scratch, bool, cfg->count);
    mark_all_deciders(m, cfg, blocks, marks);
    return marks;
}

/* The branches that lead to such a join count, and those that lead to them. */
static void disguise_branches(Module *m, Cfg *cfg)
{
    loop_tree(m, cfg);
    const IdLists *deciders = &control_dependence(m, cfg)->deciders;
    Numbers work = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (is_mixed_join(m, cfg, block))
            PUSH(&m->scratch, work, block);
    }
    if (!work.count)
        return;

    const bool *decides_on_barrier = find_branches_to_barriers(m, cfg);
    bool *is_seen = NEW(&m->scratch, bool, cfg->count);
    const Inst *left = NULL;
    while (work.count) {
        uint32_t block = POP(work);
        FOR_EACH_LISTED (decider, deciders, block) {
            const Block *branch = &cfg->items[decider];
            if (is_seen[decider] || !leads_in(cfg, decider, block))
                continue;
            is_seen[decider] = true;
            PUSH(&m->scratch, work, decider);
            if (is_visibly_divergent(m, test_of(branch)))
                continue;
            if (decides_on_barrier[decider])
                left = branch->terminator;
            else
                make_look_divergent(m, branch->terminator);
        }
    }
    if (left)
        report_left(m, left,
                    "a uniform branch decides on a barrier, and its paths meet divergent ones");
}

static void disguise_mixed_joins(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(branching_functions(m), function->begin->id) && may_run(m, function) &&
            !is_irreducible(m, function))
            disguise_branches(m, cfg_of(m, function));
    }
}

const Rule mixed_joins_rule = {
    NAMED("mixed-joins"),
    .run = disguise_mixed_joins,
    .summary = "make all branches to a divergent block look divergent",
    .explanation =
        "Where both a uniform branch and a divergent one lead to a block, as after an early return "
        "inside a uniform `if`, Intel's older CPU runtime can merge the wrong values. The uniform "
        "test is made to look as if it depended on the local id.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "wrong values after an early `return` inside a uniform `if`",
    .advice = "return early only before or after the code that has barriers",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1", .absent_in = NEWER_CPUS},
};
