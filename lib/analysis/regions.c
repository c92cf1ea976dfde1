#include "analysis/regions.h"
#include "analysis/calls.h"

/* Every loop has an edge that goes back in the module. This is the earliest target of one, or null.
 */
static const Inst *backward_target(const Module *m, const Inst *branch)
{
    const Inst *earliest = branch;
    for (uint32_t edge = 0, index; (index = target_word(m, branch, edge)); edge++) {
        const Inst *target = def(m, word(branch, index));
        if (op(target) == SpvOpLabel && target < earliest)
            earliest = target;
    }
    return earliest == branch ? NULL : earliest;
}

static LoopSpan *find_loop_spans(Module *m)
{
    LoopSpan *spans = NEW(&m->version_arena, LoopSpan, m->functions.count);
    for (uint32_t opcode = SpvOpBranch; opcode <= SpvOpSwitch; opcode++) {
        FOR_EACH_OP (branch, m, opcode) {
            const Inst *target = backward_target(m, branch);
            if (!target)
                continue;
            LoopSpan *span = &spans[function_of(m, branch) - m->functions.items];
            span->first = MIN(span->last ? span->first : UINT32_MAX, offset_of(m, target));
            span->last = MAX(span->last, offset_of(m, branch));
        }
    }
    return spans;
}

LoopSpan loop_span(Module *m, const Function *function)
{
    if (!m->cache.loop_spans)
        m->cache.loop_spans = find_loop_spans(m);
    return m->cache.loop_spans[function - m->functions.items];
}

IdMap find_divided_functions(Module *m)
{
    IdMap divided = id_map(m, &m->scratch);
    const IdMap *waiting = waiting_functions(m);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(waiting, function->begin->id) || loop_span(m, function).last)
            id_set(&divided, function->begin->id, true);
    }
    mark_callers(m, &divided);
    return divided;
}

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
            bool ends_region = ends_in_cut(cfg, block) || *next <= block;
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

Regions find_regions(Module *m, const Function *function, const IdMap *divided, Memory by_callers)
{
    Regions r = {.cfg = build_barrier_cfg(m, function, divided)};
    r.numbers = number_regions(m, &r.cfg);
    r.read = NEW(&m->scratch, uint8_t, r.cfg.count);
    r.from_here_on = NEW(&m->scratch, uint8_t, r.cfg.count);
    r.by_then = NEW(&m->scratch, uint8_t, r.cfg.count);
    bool *cuts = NEW(&m->scratch, bool, r.cfg.count);

    for (uint32_t block = 0; block < r.cfg.count; block++) {
        Memory read = 0, written = by_callers;
        FOR_EACH_IN_BLOCK (inst, &r.cfg.items[block]) {
            read |= memory_read(m, inst);
            written |= memory_written(m, inst);
        }
        cuts[block] = ends_in_cut(&r.cfg, block);
        bool ends_region = cuts[block] || backward_target(m, r.cfg.items[block].terminator);
        r.read[block] = (uint8_t)read;
        r.by_then[block] = (uint8_t)written;
        r.from_here_on[block] = (uint8_t)(written | (ends_region ? REGION_ENDS : 0));
    }
    spread_marks(m, &r.cfg, r.from_here_on, NULL, BACKWARDS);
    /* Other work-items have run to the next barrier. With no barrier, their writes would race. */
    if (id_get(waiting_functions(m), function->begin->id)) {
        spread_marks(m, &r.cfg, r.by_then, cuts, BACKWARDS);
    } else {
        /* Nor can code move out of a last block, so there the order of instructions counts. */
        for (uint32_t block = 0; block < r.cfg.count; block++)
            r.by_then[block] = r.cfg.items[block].successors.count ? r.by_then[block] : 0;
    }
    spread_marks(m, &r.cfg, r.by_then, NULL, FORWARDS);
    return r;
}
