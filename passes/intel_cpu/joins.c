#include "intel_cpu/joins.h"
#include "analysis/control_dependence.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"

/* A loop's exit decides on all of its body, which is the matter of mixed-exits. */
static bool leads_in(const Cfg *cfg, uint32_t decider, uint32_t block)
{
    return !is_exiting(cfg, decider) ||
           !loop_contains(cfg->loops, cfg->loops->innermost[decider], block);
}

static bool has_several_ways_in(const Cfg *cfg, uint32_t block)
{
    uint32_t first = cfg->count;
    FOR_EACH_LISTED (decider, &cfg->dependence->deciders, block) {
        if (!leads_in(cfg, decider, block))
            continue;
        if (first != cfg->count && first != decider)
            return true;
        first = decider;
    }
    return false;
}

static bool has_divergent_way_in(Module *m, const Cfg *cfg, uint32_t block)
{
    FOR_EACH_LISTED (decider, &cfg->dependence->deciders, block) {
        if (leads_in(cfg, decider, block) && may_diverge(m, test_of(&cfg->items[decider])))
            return true;
    }
    return false;
}

static bool *find_branches_to_barriers(Module *m, Cfg *cfg)
{
    Numbers blocks = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (may_wait_in(m, &cfg->items[block]))
            PUSH(&m->scratch, blocks, block);
    }
    bool *marks = NEW(&m->scratch, bool, cfg->count);
    mark_all_deciders(m, cfg, blocks, marks);
    return marks;
}

MixedJoins find_mixed_joins(Module *m, Cfg *cfg)
{
    loop_tree(m, cfg);
    const IdLists *deciders = &control_dependence(m, cfg)->deciders;
    MixedJoins joins = {0};
    Numbers work = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (has_several_ways_in(cfg, block) && has_divergent_way_in(m, cfg, block))
            PUSH(&m->scratch, work, block);
    }
    if (!work.count)
        return joins;

    joins.decides_on_barrier = find_branches_to_barriers(m, cfg);
    bool *is_seen = NEW(&m->scratch, bool, cfg->count);
    while (work.count) {
        uint32_t block = POP(work);
        FOR_EACH_LISTED (decider, deciders, block) {
            if (!is_seen[decider] && leads_in(cfg, decider, block)) {
                is_seen[decider] = true;
                PUSH(&m->scratch, work, decider);
                PUSH(&m->scratch, joins.branches, decider);
            }
        }
    }
    return joins;
}
