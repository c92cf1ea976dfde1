#include "analysis/control_dependence.h"
#include "analysis/dominance.h"

enum { DECIDERS_PER_BLOCK = 16, SPARE_DECIDERS = 4096 };

/* From each edge of a branch, the post-dominators that come before its join depend on it. */
static bool find_deciders(Module *m, Cfg *cfg, IdLists *deciders)
{
    uint32_t limit = cfg->count * DECIDERS_PER_BLOCK + MIN(cfg->count * cfg->count, SPARE_DECIDERS);
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (!forks(&cfg->items[block]))
            continue;
        const uint32_t *joins = dominator_tree(m, cfg, BACKWARDS)->parent;
        FOR_EACH (uint32_t, next, cfg->items[block].successors) {
            for (uint32_t at = *next; at != joins[block] && at != cfg->count; at = joins[at]) {
                if (deciders->nodes.count == limit)
                    return false;
                list_add(deciders, at, block);
            }
        }
    }
    return true;
}

const ControlDependence *control_dependence(Module *m, Cfg *cfg)
{
    if (!cfg->dependence) {
        ControlDependence *found = cfg->dependence = NEW(&m->version_arena, ControlDependence, 1);
        found->deciders.heads = (IdMap){.arena = &m->version_arena, .expected_ids = cfg->count};
        found->is_complete = find_deciders(m, cfg, &found->deciders);
    }
    return cfg->dependence;
}

bool are_deciders_known(Module *m, Cfg *cfg, uint32_t block)
{
    return control_dependence(m, cfg)->is_complete &&
           is_reached(dominator_tree(m, cfg, BACKWARDS), block);
}

Numbers mark_all_deciders(Module *m, Cfg *cfg, Numbers blocks, bool *marks)
{
    const IdLists *deciders = &control_dependence(m, cfg)->deciders;
    Numbers found = {0};
    while (blocks.count) {
        uint32_t block = POP(blocks);
        FOR_EACH_LISTED (decider, deciders, block) {
            if (!marks[decider]) {
                marks[decider] = true;
                PUSH(&m->scratch, blocks, decider);
                PUSH(&m->scratch, found, decider);
            }
        }
    }
    return found;
}
