/* Where Intel's CPU runtime does not vectorize a kernel, it keeps a pointer across a barrier in a
 * buffer. Its optimizer takes what it loads from there not to point into local memory. So it reads
 * a uniform address once for all work-items, ahead of what they write through that pointer. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "analysis/uniformity.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

/* What may have become of local memory since the last barrier. */
enum { WRITTEN = 1, AS_ON_ENTRY = 2 };

typedef struct Writes {
    Module *m;
    IdMap at_label;
    IdMap effects; /* of a block by its label, and of a function */
    IdMap is_written_on_entry;
} Writes;

static uint32_t state_after_all_of(const Writes *w, Id part, uint32_t before)
{
    uint32_t effect = id_get(&w->effects, part);
    return (effect & WRITTEN) | (effect & AS_ON_ENTRY ? before : 0);
}

static inline uint32_t state_after(const Writes *w, const Inst *inst, uint32_t before)
{
    if (op(inst) == SpvOpControlBarrier)
        return 0;
    if (op(inst) == SpvOpFunctionCall && function_named(w->m, inst->arg[0])->entry)
        return state_after_all_of(w, inst->arg[0], before);
    return memory_written(w->m, inst) & LOCAL_MEMORY ? before | WRITTEN : before;
}

static bool add_state(IdMap *states, Id id, uint32_t state)
{
    uint32_t old = id_get(states, id);
    id_set(states, id, old | state);
    return state & ~old;
}

static void trace_writes(Writes *w, const Function *function)
{
    const Cfg *cfg = cfg_of(w->m, function);
    add_state(&w->at_label, label_id(&cfg->items[0]), AS_ON_ENTRY);
    Numbers work = {0};
    for (uint32_t block = cfg->count; block--;) {
        uint32_t effect = AS_ON_ENTRY;
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block])
            effect = state_after(w, inst, effect);
        id_set(&w->effects, label_id(&cfg->items[block]), effect);
        PUSH(&w->m->scratch, work, block);
    }
    while (work.count) {
        const Block *block = &cfg->items[POP(work)];
        uint32_t state =
            state_after_all_of(w, label_id(block), id_get(&w->at_label, label_id(block)));
        if (is_return(block->terminator))
            add_state(&w->effects, function->begin->id, state);
        FOR_EACH (uint32_t, next, block->successors) {
            if (add_state(&w->at_label, label_id(&cfg->items[*next]), state))
                PUSH(&w->m->scratch, work, *next);
        }
    }
}

/* The parameters of an exported function count as divergent, but may well be uniform. */
static bool may_be_uniform(Module *m, const Function *function, Id pointer)
{
    const Inst *base = def(m, pointer);
    if (is_a(base, OP_CHAIN) && !may_diverge(m, base->arg[arg_count(base) - 1]))
        base = def(m, base->arg[0]);
    return !may_diverge(m, pointer) ||
           (op(base) == SpvOpFunctionParameter && has_role(m, function, UNSEEN_CALLERS));
}

/* PoCL would quiet a NaN in a volatile half. */
static bool is_plain_local_load(Module *m, const Inst *inst)
{
    return op(inst) == SpvOpLoad && !is_volatile_load(inst) && float_width(m, inst->type) != 16 &&
           real_storage_class(m, word(inst, LOAD_POINTER)) == SpvStorageClassWorkgroup;
}

static void pin_reads_after_writes(Writes *w, const Function *function)
{
    Module *m = w->m;
    uint32_t written = WRITTEN, state = 0;
    if (id_get(&w->is_written_on_entry, function->begin->id))
        written |= AS_ON_ENTRY;
    FOR_EACH_INST (inst, function) {
        if (op(inst) == SpvOpLabel)
            state = id_get(&w->at_label, word(inst, LABEL_RESULT));
        if (state & written && op(inst) == SpvOpFunctionCall)
            id_set(&w->is_written_on_entry, inst->arg[0], true);
        if (state & written && is_plain_local_load(m, inst) &&
            may_be_uniform(m, function, word(inst, LOAD_POINTER))) {
            make_load_volatile(m, inst);
            report_rewrite(m, inst);
        }
        state = state_after(w, inst, state);
    }
}

static bool reads_local_memory(Module *m)
{
    FOR_EACH_OP (load, m, SpvOpLoad) {
        if (is_plain_local_load(m, load))
            return true;
    }
    return false;
}

static void pin_rereads(Module *m)
{
    if (is_empty_map(waiting_functions(m)) || !reads_local_memory(m))
        return;
    IdMap empty = id_map(m, &m->scratch);
    Writes w = {m, empty, empty, empty};
    Numbers order = callees_first(m);
    FOR_EACH (uint32_t, index, order) {
        if (may_run(m, &m->functions.items[*index]))
            trace_writes(&w, &m->functions.items[*index]);
    }
    while (order.count) {
        const Function *function = &m->functions.items[POP(order)];
        if (may_run(m, function))
            pin_reads_after_writes(&w, function);
    }
}

const Rule local_reread_rule = {
    NAMED("local-reread"),
    .run = pin_rereads,
    .summary = "pin a uniform read of local memory that follows a write",
    .explanation =
        "In a kernel with barriers that it does not vectorize, Intel's CPU runtime can "
        "read local memory ahead of the same work-item's write. The load becomes volatile.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a reduction that has no barrier after its last step loses that step",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
