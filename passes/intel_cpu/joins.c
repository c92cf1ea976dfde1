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

enum { NO_WAY = MAX_ID_BOUND, SEVERAL_WAYS };

/* By block: the only branch that leads to it, or one of the above. */
static const uint32_t *find_ways_in(Module *m, const Cfg *cfg)
{
    uint32_t *ways = NEW(&m->scratch, uint32_t, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        ways[block] = NO_WAY;
        FOR_EACH_LISTED (decider, &cfg->dependence->deciders, block) {
            if (leads_in(cfg, decider, block))
                ways[block] =
                    ways[block] == NO_WAY || ways[block] == decider ? decider : SEVERAL_WAYS;
        }
    }
    return ways;
}

/* Uniform branches that only some work-items reach are as good as divergent ones, unless each but
 * the first is reached from another, as in `a && b`. */
static bool has_divergent_way_in(Module *m, const Cfg *cfg, uint32_t join, const uint32_t *ways,
                                 uint32_t *last_join)
{
    bool is_reached_by_some = false;
    FOR_EACH_LISTED (decider, &cfg->dependence->deciders, join) {
        if (!leads_in(cfg, decider, join))
            continue;
        if (may_diverge(m, test_of(&cfg->items[decider])))
            return true;
        is_reached_by_some |= may_diverge(m, label_id(&cfg->items[decider]));
        last_join[decider] = join;
    }
    uint32_t firsts = 0;
    FOR_EACH_LISTED (decider, &cfg->dependence->deciders, join) {
        if (leads_in(cfg, decider, join))
            firsts += ways[decider] >= NO_WAY || last_join[ways[decider]] != join;
    }
    return is_reached_by_some && firsts > 1;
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
    const uint32_t *ways = find_ways_in(m, cfg);
    uint32_t *last_join = NEW(&m->scratch, uint32_t, cfg->count);
    Numbers work = {0};
    for (uint32_t block = 1; block < cfg->count; block++) {
        if (ways[block] == SEVERAL_WAYS && has_divergent_way_in(m, cfg, block, ways, last_join))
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
