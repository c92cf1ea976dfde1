#include "analysis/calls.h"
#include "analysis/symbols.h"

#include <string.h>

enum { ENTRY_POINT = 1, KERNEL = 2, ADDRESS_TAKEN = 4 };

typedef struct Calls {
    IdLists callers;
    IdMap positions; /* of parameters, from 1 */
    uint8_t *roles;  /* by function index */
} Calls;

static uint8_t *roles_of(Module *m, Id function)
{
    return &m->cache.calls->roles[function_index(m, function_of(m, def(m, function)))];
}

static void note_taken_addresses(Module *m, uint32_t opcode)
{
    FOR_EACH_OP (inst, m, opcode) {
        if (op(inst) == SpvOpDecorateString || op(inst) == OP_EXT_INST_WITH_FORWARD_REFS)
            continue;
        for (uint32_t i = 1; i < word_count(inst); i++) {
            if (op(def(m, word(inst, i))) == SpvOpFunction)
                *roles_of(m, word(inst, i)) |= ADDRESS_TAKEN;
        }
    }
}

static Calls *calls(Module *m)
{
    if (m->cache.calls)
        return m->cache.calls;
    Calls *c = m->cache.calls = NEW(&m->version_arena, Calls, 1);
    c->callers.heads = c->positions = id_map(m, &m->version_arena);
    c->roles = NEW(&m->version_arena, uint8_t, m->functions.count);

    FOR_EACH_OP (entry, m, SpvOpEntryPoint)
        *roles_of(m, word(entry, 2)) |= ENTRY_POINT | KERNEL;
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        const Function *caller = function_of(m, call);
        Id callee = call->arg[0];
        list_add(&c->callers, callee, offset_of(m, call));
        if (c->roles[function_index(m, caller)] & ENTRY_POINT &&
            !strcmp(name_of(m, caller->begin->id), name_of(m, callee)))
            *roles_of(m, callee) |= KERNEL;
    }

    for (uint32_t opcode = SpvOpEnqueueKernel;
         opcode <= SpvOpGetKernelPreferredWorkGroupSizeMultiple; opcode++)
        note_taken_addresses(m, opcode);
    note_taken_addresses(m, SpvOpGetKernelLocalSizeForSubgroupCount);
    note_taken_addresses(m, SpvOpGetKernelMaxNumSubgroups);
    note_taken_addresses(m, VENDOR_OPS);
    return c;
}

const IdLists *callers(Module *m)
{
    return &calls(m)->callers;
}

uint32_t parameter_position(Module *m, const Inst *parameter)
{
    IdMap *positions = &calls(m)->positions;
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

bool is_kernel(Module *m, Id function)
{
    calls(m);
    return *roles_of(m, function) & KERNEL;
}

bool is_address_taken(Module *m, Id function)
{
    calls(m);
    return *roles_of(m, function) & ADDRESS_TAKEN;
}

bool has_unseen_callers(Module *m, Id function)
{
    /* Producers export the body of every kernel, clang under this name. */
    static const char kernel_body[] = "__clang_ocl_kern_imp_";
    return is_address_taken(m, function) ||
           (linkage_of(m, function) != LINK_INTERNAL && !is_kernel(m, function) &&
            strncmp(name_of(m, function), kernel_body, sizeof kernel_body - 1) != 0);
}

bool may_run(Module *m, const Function *function)
{
    Id id = function->begin->id;
    return function->entry &&
           (is_kernel(m, id) || id_get(&callers(m)->heads, id) || has_unseen_callers(m, id));
}

static void mark_along(Module *m, IdMap *marked, bool towards_callers)
{
    if (is_empty_map(marked))
        return;
    IdLists edges = {.heads = id_map(m, &m->scratch)};
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        Id caller = function_of(m, call)->begin->id, callee = call->arg[0];
        Id from = towards_callers ? callee : caller, to = towards_callers ? caller : callee;
        if (!id_get(marked, to))
            list_add(&edges, from, to);
    }

    Numbers work = {0};
    FOR_EACH_FUNCTION (function, m) {
        if (edges.nodes.count && id_get(marked, function->begin->id))
            PUSH(&m->scratch, work, function->begin->id);
    }
    while (work.count) {
        Id function = POP(work);
        FOR_EACH_LISTED (next, &edges, function) {
            if (!id_get(marked, next)) {
                id_set(marked, next, true);
                PUSH(&m->scratch, work, next);
            }
        }
    }
}

void mark_callers(Module *m, IdMap *marked)
{
    mark_along(m, marked, true);
}

void mark_callees(Module *m, IdMap *marked)
{
    mark_along(m, marked, false);
}
