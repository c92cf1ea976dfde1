/* PoCL runs the code between barriers as loops over work-items. To carry a value from one loop to
 * the next it would rather compute it again than save it, and it repeats loads too, by which time
 * the memory may have changed. It never repeats a volatile load. */
#include "analysis/calls.h"
#include "analysis/cfg.h"
#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "analysis/sources.h"
#include "ir/operands.h"
#include "passes.h"
#include "transform/lower.h"

typedef struct Crossing {
    Node node;
    Memory overwritten;
} Crossing;

typedef struct Pinning {
    Module *m;
    const IdMap *waiting;
    IdMap stored_in; /* by private variable: the region of its stores, see find_regions() */
    IdMap crossed;   /* by node: the memory that may have changed when it is computed again */
    IdMap unchanged; /* by load: the memory that nothing writes after it */
    IdMap indexed;   /* private variables that stay in memory */
    VECTOR(Crossing) work;
    Numbers sources;
} Pinning;

enum { MANY_REGIONS = 1 };

/* Gives each block the offset of the barrier or merge that its region starts at. No barrier lies
 * between a definition and a use in one region. */
static uint32_t *find_regions(Module *m, const Cfg *cfg)
{
    enum { MAX_CHANGES = 8 }; /* after which a block starts a region, which is always safe */
    uint32_t *regions = NEW(&m->scratch, uint32_t, cfg->count);
    uint8_t *changes = NEW(&m->scratch, uint8_t, cfg->count);
    uint32_t *givers = NEW(&m->scratch, uint32_t, cfg->count);
    Numbers work = {0};
    regions[0] = offset_of(m, cfg->items[0].first);
    PUSH(&m->scratch, work, 0);
    while (work.count) {
        uint32_t block = POP(work);
        FOR_EACH (uint32_t, next, cfg->items[block].successors) {
            uint32_t own = offset_of(m, cfg->items[*next].first), region = regions[block];
            if (regions[*next] == own || regions[*next] == region)
                continue;
            bool is_merge = regions[*next] && (givers[*next] != block || ++changes[*next] > MAX_CHANGES);
            regions[*next] = is_merge || ends_in_cut(cfg, block) ? own : region;
            givers[*next] = block;
            PUSH(&m->scratch, work, *next);
        }
    }
    return regions;
}

static void cross(Pinning *p, Node node, Memory overwritten)
{
    Memory known = id_get(&p->crossed, node);
    if (overwritten & ~known) {
        id_set(&p->crossed, node, known | overwritten);
        PUSH(&p->m->scratch, p->work, (Crossing){node, known | overwritten});
    }
}

/* The call from an entry point to its twin does nothing else. */
static bool has_callers(Module *m, Id function)
{
    return !is_kernel(m, function) && (id_get(&callers(m)->heads, function) || has_unseen_callers(m, function));
}

static void note_private_store(Pinning *p, const Inst *inst, uint32_t region)
{
    Module *m = p->m;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        const Inst *origin = def(m, pointer_origin(m, word(inst, i)));
        if (op(origin) == SpvOpVariable && origin->arg[0] == SpvStorageClassFunction) {
            uint32_t known = id_get(&p->stored_in, origin->id);
            bool is_alone = (!known || known == region) && !is_wait(p->waiting, inst);
            id_set(&p->stored_in, origin->id, is_alone ? region : MANY_REGIONS);
        }
    }
}

/* One function's graph, cut at its barriers. */
typedef struct Survey {
    const Function *function;
    Cfg cfg;
    uint32_t *regions;
    uint8_t *read;           /* in the block */
    uint8_t *written_later;  /* in the block or after it, and BARRIER_FOLLOWS */
    uint8_t *written_by_end; /* before the region ends, as other work-items run ahead */
} Survey;

enum { BARRIER_FOLLOWS = ANY_MEMORY + 1 };

static Survey survey(Pinning *p, const Function *function)
{
    Module *m = p->m;
    Survey s = {.function = function, .cfg = build_barrier_cfg(m, function)};
    s.regions = find_regions(m, &s.cfg);
    s.read = NEW(&m->scratch, uint8_t, s.cfg.count);
    s.written_later = NEW(&m->scratch, uint8_t, s.cfg.count);
    s.written_by_end = NEW(&m->scratch, uint8_t, s.cfg.count);
    bool *cuts = NEW(&m->scratch, bool, s.cfg.count);

    /* A caller may write anything, before and after. */
    Memory by_callers = has_callers(m, function->begin->id) ? ANY_MEMORY : 0;
    for (uint32_t block = 0; block < s.cfg.count; block++) {
        Memory read = 0, written = by_callers;
        FOR_EACH_IN_BLOCK (inst, &s.cfg.items[block]) {
            Memory writes = memory_written(m, inst);
            if (writes & PRIVATE_MEMORY)
                note_private_store(p, inst, s.regions[block]);
            written |= writes;
            read |= op(inst) == SpvOpLoad ? memory_behind(m, inst->arg[0]) : op(inst) == SpvOpFunctionCall ? ANY_MEMORY : 0;
        }
        cuts[block] = ends_in_cut(&s.cfg, block);
        s.read[block] = (uint8_t)read;
        s.written_by_end[block] = (uint8_t)written;
        s.written_later[block] = (uint8_t)(written | (cuts[block] ? BARRIER_FOLLOWS : 0));
    }
    spread_marks(m, &s.cfg, s.written_later, NULL, BACKWARDS);
    spread_marks(m, &s.cfg, s.written_by_end, cuts, BACKWARDS);
    spread_marks(m, &s.cfg, s.written_by_end, NULL, FORWARDS);
    return s;
}

/* A variable that becomes a register carries its value from the store to the load. */
static void note_private_load(Pinning *p, const Survey *s, const Inst *load, uint32_t block)
{
    Module *m = p->m;
    if (id_get(&p->stored_in, pointer_origin(m, load->arg[0])) == s->regions[block])
        return;
    p->sources.count = 0;
    find_sources(m, id_node(m, load->id), &p->sources);
    FOR_EACH (Node, source, p->sources)
        cross(p, *source, s->written_by_end[block]);
}

/* `nearby` starts the run of code up to `inst` that is all in one region. */
static void note_operands(Pinning *p, const Survey *s, const Inst *inst, uint32_t block, const Inst *nearby)
{
    Module *m = p->m;
    bool is_barrier = is_wait(p->waiting, inst), is_plain = !is_barrier && op(inst) != SpvOpPhi;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        const Inst *value = def(m, word(inst, i));
        bool is_local = (uintptr_t)value > (uintptr_t)s->function->begin && (uintptr_t)value < (uintptr_t)s->function->end;
        if (!is_local || (is_plain && value >= nearby && value < inst) || !has_typed_result(value) ||
            op(value) == SpvOpVariable || word_kind(m, inst, i) == WORD_LITERAL)
            continue;
        uint32_t user = block;
        if (op(inst) == SpvOpPhi && i + 1 < word_count(inst))
            user = last_block_of(&s->cfg, def(m, word(inst, i + 1)));
        if (is_barrier)
            cross(p, id_node(m, value->id), ANY_MEMORY);
        else if (s->regions[block_of(&s->cfg, value)] != s->regions[user])
            cross(p, id_node(m, value->id), s->written_by_end[user]);
    }
}

static void find_crossings(Pinning *p, const Function *function)
{
    Module *m = p->m;
    Survey s = survey(p, function);
    bool has_load_at_risk = has_callers(m, function->begin->id);
    for (uint32_t block = 0; block < s.cfg.count; block++)
        has_load_at_risk |= s.written_later[block] & BARRIER_FOLLOWS && s.written_later[block] & s.read[block];

    const Inst *nearby = function->begin;
    for (uint32_t block = 0; has_load_at_risk && block < s.cfg.count; block++) {
        if (block && s.regions[block] != s.regions[block - 1])
            nearby = s.cfg.items[block].first;
        FOR_EACH_IN_BLOCK (inst, &s.cfg.items[block]) {
            if (!is_remark(m, inst))
                note_operands(p, &s, inst, block, nearby);
            if (op(inst) != SpvOpLoad)
                continue;
            if (memory_behind(m, inst->arg[0]) & PRIVATE_MEMORY)
                note_private_load(p, &s, inst, block);
            id_set(&p->unchanged, inst->id, ANY_MEMORY & ~s.written_later[block]);
        }
    }
}

/* Computing a value again computes its operands again. */
static void spread_to_operands(Pinning *p)
{
    Module *m = p->m;
    while (p->work.count) {
        Crossing crossing = POP(p->work);
        p->sources.count = 0;
        find_sources(m, crossing.node, &p->sources);
        FOR_EACH (Node, source, p->sources)
            cross(p, *source, crossing.overwritten);

        const Inst *inst = node_inst(m, crossing.node);
        bool is_computed = is_pure_operation(inst) || op(inst) == SpvOpLoad || opencl_op(m, inst) != NOT_OPENCL;
        for (uint32_t i = 3; is_computed && i < word_count(inst); i++) {
            Id value = word(inst, i);
            if (!is_constant(m, value) && op(def(m, value)) != SpvOpVariable && word_kind(m, inst, i) == WORD_ID)
                cross(p, id_node(m, value), crossing.overwritten);
        }
    }
}

static void find_indexed_variables(Pinning *p)
{
    Module *m = p->m;
    for (size_t i = 0; i < COUNT_OF(chain_opcodes); i++) {
        FOR_EACH_OP (inst, m, chain_opcodes[i]) {
            Chain chain;
            if (!read_chain(m, inst, &chain) || !(memory_behind(m, chain.base) & PRIVATE_MEMORY))
                continue;
            for (uint32_t index = 0; index < chain.count; index++) {
                if (!is_constant(m, chain.indices[index]) && is_defined(m, chain.base))
                    id_set(&p->indexed, pointer_origin(m, chain.base), true);
            }
        }
    }
}

static void pin_if_repeatable(Pinning *p, const Inst *load)
{
    Module *m = p->m;
    Memory at_risk = id_get(&p->crossed, id_node(m, load->id)) & ~id_get(&p->unchanged, load->id);
    if (!at_risk || is_volatile_load(load))
        return;
    if (!id_get(&p->indexed, pointer_origin(m, load->arg[0])))
        at_risk &= ~(Memory)PRIVATE_MEMORY;
    if (!(at_risk & memory_behind(m, load->arg[0])))
        return;
    Inst *copy = (Inst *)edit_inst(m, load, MAX(word_count(load), 5));
    copy->arg[1] = (arg_count(load) > 1 ? load->arg[1] : 0) | SpvMemoryAccessVolatileMask;
    report_rewrite(m, load);
}

void pin_loads_across_barriers(Module *m)
{
    const IdMap *waiting = waiting_functions(m);
    IdMap empty = id_map(m, &m->scratch);
    if (is_empty_map(waiting))
        return;
    Pinning p = {m, waiting, .stored_in = empty, .crossed = empty, .unchanged = empty, .indexed = empty};
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(waiting, function->begin->id) && function->entry)
            find_crossings(&p, function);
    }
    if (!p.work.count)
        return;
    spread_to_operands(&p);
    find_indexed_variables(&p);
    FOR_EACH_OP (load, m, SpvOpLoad)
        pin_if_repeatable(&p, load);
}
