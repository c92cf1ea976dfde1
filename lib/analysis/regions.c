#include "analysis/regions.h"

/* A region is numbered by the offset of the barrier, loop or merge of regions that starts it. */
static uint32_t *number_regions(Module *m, const Cfg *cfg)
{
    enum { MAX_CHANGES = 8 }; /* after which a block starts a region, which is always safe */
    uint32_t *regions = NEW(&m->scratch, uint32_t, cfg->count);
    uint32_t *givers = NEW(&m->scratch, uint32_t, cfg->count);
    uint8_t *changes = NEW(&m->scratch, uint8_t, cfg->count);
    Numbers work = {0};
    regions[0] = offset_of(m, cfg->items[0].first);
    PUSH(&m->scratch, work, 0);
    while (work.count) {
        uint32_t block = POP(work);
        FOR_EACH (uint32_t, next, cfg->items[block].successors) {
            uint32_t own = offset_of(m, cfg->items[*next].first), region = regions[block];
            bool ends_region = cfg->items[block].ends_in_cut || *next <= block;
            if (regions[*next] == own || (regions[*next] == region && !ends_region))
                continue;
            bool is_merge =
                regions[*next] && (givers[*next] != block || ++changes[*next] > MAX_CHANGES);
            regions[*next] = is_merge || ends_region ? own : region;
            givers[*next] = block;
            PUSH(&m->scratch, work, *next);
        }
    }
    return regions;
}

static Memory memory_read(Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpLoad)
        return memory_behind(m, inst->arg[0]);
    if (op(inst) == SpvOpCopyMemory || op(inst) == SpvOpCopyMemorySized)
        return memory_behind(m, word(inst, 2));
    return op(inst) == SpvOpFunctionCall ? ANY_MEMORY : 0;
}

Regions find_regions(Module *m, const Function *function, Memory by_callers)
{
    Regions r = {.cfg = cfg_of(m, function)};
    r.numbers = number_regions(m, r.cfg);
    r.read = NEW(&m->scratch, uint8_t, r.cfg->count);
    r.from_here_on = NEW(&m->scratch, uint8_t, r.cfg->count);
    r.by_then = NEW(&m->scratch, uint8_t, r.cfg->count);
    bool *cuts = NEW(&m->scratch, bool, r.cfg->count);

    for (uint32_t block = 0; block < r.cfg->count; block++) {
        Memory read = 0, written = by_callers;
        FOR_EACH_IN_BLOCK (inst, &r.cfg->items[block]) {
            read |= memory_read(m, inst);
            written |= memory_written(m, inst);
        }
        cuts[block] = r.cfg->items[block].ends_in_cut;
        bool ends_region = cuts[block] || is_latch(r.cfg, block);
        r.read[block] = (uint8_t)read;
        r.by_then[block] = (uint8_t)written;
        r.from_here_on[block] = (uint8_t)(written | (ends_region ? REGION_ENDS : 0));
    }
    spread_marks(m, r.cfg, r.from_here_on, NULL, BACKWARDS);
    /* Other work-items have run to the next barrier. With no barrier, their writes would race. */
    if (id_get(waiting_functions(m), function->begin->id)) {
        spread_marks(m, r.cfg, r.by_then, cuts, BACKWARDS);
    } else {
        /* Nor can code move out of a last block, so there the order of instructions counts. */
        for (uint32_t block = 0; block < r.cfg->count; block++)
            r.by_then[block] = r.cfg->items[block].successors.count ? r.by_then[block] : 0;
    }
    spread_marks(m, r.cfg, r.by_then, NULL, FORWARDS);
    return r;
}
