#include "pocl/cbs.h"
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "analysis/sources.h"
#include "analysis/symbols.h"
#include "ir/builder.h"
#include "ir/operands.h"
#include "pocl/steering.h"
#include "transform/hide.h"

static void store(Module *m, Id variable, Id value)
{
    EMIT_STATEMENT(m, SpvOpStore, variable, value, SpvMemoryAccessVolatileMask);
}

/* ---- Private memory ---- */

static bool may_stay_in_memory(Module *m, const Inst *inst, const IdMap *passed_by_value)
{
    if (op(inst) == SpvOpFunctionParameter)
        return id_get(passed_by_value, inst->id) &&
               storage_class(m, inst->type) == SpvStorageClassFunction;
    if (!is_private_variable(m, inst))
        return false;
    Id type = variable_type(m, inst);
    Layout layout = layout_of(m, type);
    return (layout.size || !layout.is_known) &&
           (is_aggregate(m, type) || id_get(variables_in_memory(m), inst->id));
}

/* The fast method, which another kernel may get, crashes on a byte that is read and never written.
 */
static void touch(Module *m, const Numbers *variables, bool writes)
{
    Id byte = int_type(m, 8);
    FOR_EACH (Id, variable, *variables) {
        Id pointer = cast_pointer(m, *variable, byte);
        Id value = EMIT(m, SpvOpLoad, byte, pointer, SpvMemoryAccessVolatileMask);
        if (writes)
            store(m, pointer, value);
    }
}

/* The optimizer cannot remove one that every path passes. */
static const Inst *find_lasting_barrier(Module *m, Cfg *cfg)
{
    const Inst *found = NULL;
    for (uint32_t block = 0; block < cfg->count; block++) {
        bool is_certain = dominates(dominator_tree(m, cfg, BACKWARDS), block, 0);
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
            if (may_wait(m, inst) && (!found || is_certain))
                found = inst;
        }
    }
    return found;
}

void touch_private_memory(Module *m, const Function *function, const IdMap *passed_by_value)
{
    Numbers variables = {0};
    FOR_EACH_INST (inst, function) {
        if (may_stay_in_memory(m, inst, passed_by_value) &&
            (op(inst) != SpvOpFunctionParameter || !is_kernel(m, function)))
            PUSH(&m->scratch, variables, inst->id);
    }
    const Inst *barrier = find_lasting_barrier(m, cfg_of(m, function));
    if (!variables.count || !barrier)
        return;
    cursor_at_prologue(m, function);
    touch(m, &variables, !is_kernel(m, function));
    cursor_after(m, barrier);
    touch(m, &variables, false);
}

/* ---- Collectives ---- */

void wait_after_collectives(Module *m, const Function *function)
{
    FOR_EACH_INST (inst, function) {
        if (is_a(inst, OP_COLLECTIVE)) {
            cursor_before(m, next_inst(inst));
            emit_barrier(m, word(inst, GROUP_ALL_EXECUTION));
        }
    }
}

/* ---- Values ---- */

typedef struct Demotion {
    Module *m;
    const Function *function;
    Cfg *cfg;
    HashMap variables; /* by value */
} Demotion;

/* A pointer to a built-in, or to what becomes a register, is the same in each iteration. */
static bool can_demote(const Demotion *d, const Inst *inst)
{
    Module *m = d->m;
    if (!is_inside(d->function, inst) || inst == d->function->begin || !has_typed_result(inst))
        return false;
    if (!is_pointer(m, inst->type))
        return int_width(m, inst->type) || float_width(m, inst->type) || is_bool(m, inst->type);
    const Inst *origin = def(m, pointer_origin(m, inst->id));
    return !is_a(inst, OP_VARIABLE) && built_in_of(m, origin->id) == NO_BUILT_IN &&
           (!is_private_variable(m, origin) || id_get(variables_in_memory(m), origin->id));
}

/* A pointer is kept as a number, since Intel's CPU runtime crashes on a volatile one. */
static Id kept_type(Module *m, Id type)
{
    return is_pointer(m, type) ? int_type(m, m->pointer_width) : type;
}

static void keep(Module *m, Id variable, Id value)
{
    Id type = type_of(m, value);
    store(m, variable,
          is_pointer(m, type) ? EMIT(m, SpvOpConvertPtrToU, kept_type(m, type), value) : value);
}

static Id fetch(Module *m, Id variable, Id type)
{
    Id kept = EMIT(m, SpvOpLoad, kept_type(m, type), variable, SpvMemoryAccessVolatileMask);
    return is_pointer(m, type) ? EMIT(m, SpvOpConvertUToPtr, type, kept) : kept;
}

static Id reload(Demotion *d, Id value)
{
    Module *m = d->m;
    if (!hash_get(&d->variables, value))
        hash_set(&m->scratch, &d->variables, value,
                 local_variable(m, d->function, kept_type(m, type_of(m, value))));
    return fetch(m, hash_get(&d->variables, value), type_of(m, value));
}

/* With a variable of its own, so that phis which swap values both read old ones. */
static void demote_phi(Demotion *d, const Inst *phi, const Inst *end_of_phis)
{
    Module *m = d->m;
    Id incoming = local_variable(m, d->function, kept_type(m, phi->type));
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        Id value = phi->arg[i];
        cursor_before(m, d->cfg->items[block_of(d->cfg, def(m, phi->arg[i + 1]))].terminator);
        keep(m, incoming, can_demote(d, def(m, value)) ? reload(d, value) : value);
    }
    cursor_after(m, end_of_phis);
    transfer_annotations(m, phi->id, MOVE_NAMES, phi->id);
    replace_inst(m, phi, fetch(m, incoming, phi->type));
}

/* The optimizer would make values of a private variable that is not read this way. Returns the
 * new load, or null for any other instruction. */
static uint32_t *make_private_load_volatile(Module *m, const Inst *inst)
{
    if (op(inst) != SpvOpLoad || !(memory_behind(m, word(inst, LOAD_POINTER)) & PRIVATE_MEMORY))
        return NULL;
    return make_load_volatile(m, inst);
}

/* `nearby` starts the code up to `inst` that has no label and no barrier. */
static void reload_operands(Demotion *d, const Inst *inst, const Inst *nearby)
{
    Module *m = d->m;
    uint32_t *copy = make_private_load_volatile(m, inst);
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        const Inst *value = def(m, word(inst, i));
        if (word_kind(m, inst, i) != WORD_ID || !can_demote(d, value) ||
            (value > nearby && value < inst))
            continue;
        copy = copy ? copy : edit_operands(m, inst);
        cursor_before(m, inst);
        copy[i] = reload(d, value->id);
    }
}

static void rewrite_uses(Demotion *d, const Block *block)
{
    const Inst *nearby = block->label, *end_of_phis = last_phi(d->m, block->label);
    FOR_EACH_IN_BLOCK (inst, block) {
        if (op(inst) == SpvOpPhi && can_demote(d, inst))
            demote_phi(d, inst, end_of_phis);
        else if (op(inst) != SpvOpPhi && !is_inert(d->m, inst))
            reload_operands(d, inst, nearby);
        if (may_wait(d->m, inst))
            nearby = inst;
    }
}

static void store_definitions(Demotion *d)
{
    Module *m = d->m;
    const Inst *end_of_phis = NULL;
    FOR_EACH_INST (inst, d->function) {
        if (op(inst) == SpvOpLabel)
            end_of_phis = last_phi(m, inst);
        Id variable = has_typed_result(inst) ? hash_get(&d->variables, inst->id) : 0;
        if (!variable)
            continue;
        if (!end_of_phis)
            cursor_at_prologue(m, d->function);
        else
            cursor_after(m, op(inst) == SpvOpPhi ? end_of_phis : inst);
        keep(m, variable, inst->id);
    }
}

void demote_values(Module *m, const Function *function)
{
    Demotion d = {m, function, .cfg = cfg_of(m, function)};
    FOR_EACH (Block, block, *d.cfg)
        rewrite_uses(&d, block);
    store_definitions(&d);
}
