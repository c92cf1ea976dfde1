#include "analysis/calls.h"
#include "analysis/symbols.h"

#include <string.h>

const IdLists *callers(Module *m)
{
    if (!m->cache.callers) {
        m->cache.callers = NEW(&m->version_arena, IdLists, 1);
        m->cache.callers->heads = id_map(m, &m->version_arena);
        FOR_EACH_OP (call, m, SpvOpFunctionCall)
            list_add(m->cache.callers, call->arg[0], offset_of(m, call));
    }
    return m->cache.callers;
}

uint32_t parameter_position(Module *m, const Inst *parameter)
{
    IdMap *positions = cached_id_map(m, &m->cache.positions);
    if (!id_get(positions, parameter->id)) {
        uint32_t count = 0;
        const Function *function = function_of(m, parameter);
        FOR_EACH_INST (inst, function) {
            if (op(inst) == SpvOpLabel)
                break;
            if (op(inst) == SpvOpFunctionParameter)
                id_set(positions, inst->id, ++count);
        }
    }
    if (!id_get(positions, parameter->id))
        malformed(m, parameter, "is inside a block");
    return id_get(positions, parameter->id) - 1;
}

static void add_role(Module *m, Id function, Role role)
{
    m->cache.roles[function_index(m, function_named(m, function))] |= (uint8_t)role;
}

static void note_taken_addresses(Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpDecorateString || op(inst) == OP_EXT_INST_WITH_FORWARD_REFS)
        return;
    for (uint32_t i = 1; i < word_count(inst); i++) {
        if (op(def(m, word(inst, i))) == SpvOpFunction)
            add_role(m, word(inst, i), ADDRESS_TAKEN | UNSEEN_CALLERS);
    }
}

static void note_kernels_and_calls(Module *m)
{
    FOR_EACH_OP (entry, m, SpvOpEntryPoint)
        add_role(m, word(entry, ENTRY_POINT_ENTRY_POINT), ENTRY_POINT | KERNEL);
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        const Function *caller = function_of(m, call);
        if (has_role(m, caller, ENTRY_POINT) &&
            !strcmp(name_of(m, caller->begin->id), name_of(m, call->arg[0]))) {
            add_role(m, call->arg[0], KERNEL);
            add_role(m, caller->begin->id, WRAPPER);
        }
        bool is_repeat = has_role(m, function_named(m, call->arg[0]), CALLED);
        add_role(m, call->arg[0], is_repeat ? CALLED_AGAIN : CALLED);
    }
}

/* Producers export the body of every kernel, clang under this name. */
static bool is_for_other_modules(Module *m, const Function *function)
{
    Id id = function->begin->id;
    return !is_kernel(m, function) && linkage_of(m, id) != LINK_INTERNAL &&
           !starts_with(name_of(m, id), "__clang_ocl_kern_imp_");
}

void find_roles(Module *m)
{
    uint8_t *roles = m->cache.roles = NEW(&m->version_arena, uint8_t, m->functions.count);
    note_kernels_and_calls(m);
    FOR_EACH_IN_CLASS (inst, m, OP_ENQUEUE)
        note_taken_addresses(m, inst);
    FOR_EACH_OP (inst, m, VENDOR_OPS)
        note_taken_addresses(m, inst);
    FOR_EACH_FUNCTION (function, m) {
        if (is_for_other_modules(m, function))
            roles[function_index(m, function)] |= UNSEEN_CALLERS;
    }
}

static Numbers list_marked(Module *m, const IdMap *marked)
{
    Numbers found = {0};
    if (is_empty_map(marked) || !has_op(m, SpvOpFunctionCall))
        return found;
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(marked, function->begin->id))
            PUSH(&m->scratch, found, function->begin->id);
    }
    return found;
}

void mark_callers(Module *m, IdMap *marked)
{
    for (Numbers work = list_marked(m, marked); work.count;) {
        Id callee = POP(work);
        FOR_EACH_LISTED (call, callers(m), callee) {
            Id caller = function_of(m, inst_at(m, call))->begin->id;
            if (!id_get(marked, caller))
                PUSH(&m->scratch, work, caller);
            id_set(marked, caller, true);
        }
    }
}

void mark_callees(Module *m, IdMap *marked)
{
    Numbers work = list_marked(m, marked);
    if (!work.count)
        return;
    IdLists callees = {.heads = id_map(m, &m->scratch)};
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        if (!id_get(marked, call->arg[0]))
            list_add(&callees, function_of(m, call)->begin->id, call->arg[0]);
    }
    while (work.count) {
        Id caller = POP(work);
        FOR_EACH_LISTED (callee, &callees, caller) {
            if (!id_get(marked, callee))
                PUSH(&m->scratch, work, callee);
            id_set(marked, callee, true);
        }
    }
}

/* Depth first along the lists of callers, which finishes the functions in the opposite order. */
Numbers callees_first(Module *m)
{
    typedef struct Visit {
        uint32_t function, next_call;
    } Visit;
    const IdLists *calls = callers(m);
    Numbers order = {NEW(&m->scratch, uint32_t, m->functions.count), m->functions.count,
                     m->functions.count};
    bool *is_seen = NEW(&m->scratch, bool, order.count);
    VECTOR(Visit) path = {0};
    for (uint32_t start = 0, unplaced = order.count; unplaced;) {
        uint32_t next, call;
        if (!path.count) {
            next = start++;
        } else if (list_next(calls, &path.items[path.count - 1].next_call, &call)) {
            next = function_index(m, function_of(m, inst_at(m, call)));
        } else {
            order.items[--unplaced] = POP(path).function;
            continue;
        }
        if (!is_seen[next])
            PUSH(&m->scratch, path,
                 (Visit){next, id_get(&calls->heads, m->functions.items[next].begin->id)});
        is_seen[next] = true;
    }
    return order;
}
