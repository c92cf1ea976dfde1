/* Rewrites each instruction that touches an aggregate into instructions on its parts. */
#include "aggregates/scalarize.h"
#include "analysis/cfg.h"
#include "analysis/layout.h"
#include "ir/operands.h"

/* ---- Inserts and extracts ---- */

typedef struct Place {
    Id pointer;
    Access access;
} Place;

/* The member that an insert or extract selects, inside the variable of a large value. */
static Place member_place(Module *m, Id variable, Id type, const Inst *inst, uint32_t first,
                          Path path)
{
    Id pointer = variable;
    Access access = natural_access(m, type);
    for (uint32_t i = first; i < path.next_arg; i++) {
        access.align = member_alignment(m, type, inst->arg[i], access.align);
        pointer = member_pointer(m, pointer, type, inst->arg[i]);
        type = member_type(m, type, inst->arg[i]);
    }
    return (Place){pointer, access};
}

static Id load_leaf(Module *m, Id type, Place place)
{
    return EMIT(m, SpvOpLoad, type, place.pointer, SpvMemoryAccessAlignedMask, place.access.align);
}

static void rewrite_extract(Scalarizer *s, const Inst *inst)
{
    Module *m = s->m;
    Id type = type_of(m, inst->arg[0]);
    const Id *parts = parts_of(s, &inst->arg[0], type);
    Path path = follow_indices(s, inst, 1, type);
    if (is_aggregate(m, path.type) != is_aggregate(m, inst->type))
        malformed(m, inst, "has the wrong result type");

    Id leaf = 0;
    if (lives_in_memory(m, type)) {
        Place place = member_place(m, parts[0], type, inst, 1, path);
        if (is_aggregate(m, path.type))
            load_parts(m, inst->type, place.pointer, place.access, result_parts(s, inst));
        else
            leaf = load_leaf(m, path.type, place);
    } else if (!is_aggregate(m, path.type)) {
        leaf = parts[path.first_part];
    }
    if (path.next_arg < arg_count(inst))
        leaf = EMIT(m, SpvOpCompositeExtract, inst->type, leaf, inst->arg[path.next_arg]);
    if (!is_aggregate(m, inst->type))
        replace_inst(m, inst, leaf);
}

static void rewrite_insert(Scalarizer *s, const Inst *inst)
{
    Module *m = s->m;
    const Id *parts = result_parts(s, inst), *old = parts_of(s, &inst->arg[1], inst->type);
    Path path = follow_indices(s, inst, 2, inst->type);
    bool sets_lane = path.next_arg < arg_count(inst);
    if (!lives_in_memory(m, inst->type)) {
        if (sets_lane) {
            EMIT_AS(m, parts[path.first_part], SpvOpCompositeInsert, path.type, inst->arg[0],
                    old[path.first_part], inst->arg[path.next_arg]);
        }
        return;
    }

    if (parts[0] != old[0] && op(def(m, inst->arg[1])) != SpvOpUndef)
        store_parts(m, inst->type, parts[0], natural_access(m, inst->type), old);
    Place place = member_place(m, parts[0], inst->type, inst, 2, path);
    Id member = inst->arg[0];
    if (sets_lane)
        member = insert(m, load_leaf(m, path.type, place), inst->arg[path.next_arg], member);
    store_value(s, place.pointer, place.access, &member, path.type);
}

static void construct_in_memory(Scalarizer *s, const Inst *inst)
{
    Module *m = s->m;
    Id variable = *result_parts(s, inst);
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        Id member = member_type(m, inst->type, i);
        if (!member)
            malformed(m, inst, "has the wrong number of constituents");
        Access access = {
            .align = member_alignment(m, inst->type, i, natural_access(m, inst->type).align)};
        store_value(s, member_pointer(m, variable, inst->type, i), access, &inst->arg[i], member);
    }
}

/* ---- Selects and phis ---- */

static void rewrite_select(Scalarizer *s, const Inst *inst)
{
    Id types[MAX_LEAVES];
    uint32_t count = part_types(s->m, inst->type, types);
    const Id *parts = result_parts(s, inst);
    const Id *if_true = parts_of(s, &inst->arg[1], inst->type);
    const Id *if_false = parts_of(s, &inst->arg[2], inst->type);
    for (uint32_t i = 0; i < count; i++)
        EMIT_AS(s->m, parts[i], SpvOpSelect, types[i], inst->arg[0], if_true[i], if_false[i]);
}

static void split_phi(Scalarizer *s, const Inst *phi)
{
    Id types[MAX_LEAVES];
    uint32_t count = part_types(s->m, phi->type, types);
    const Id *parts = result_parts(s, phi);
    Id *args = NEW(&s->m->scratch, Id, arg_count(phi));
    for (uint32_t part = 0; part < count; part++) {
        for (uint32_t i = 0; i < arg_count(phi); i++)
            args[i] = i % 2 ? phi->arg[i] : parts_of(s, &phi->arg[i], phi->type)[part];
        emit_words_as(s->m, parts[part], SpvOpPhi, types[part], args, arg_count(phi));
    }
}

/* Each predecessor fills a second variable, so that phis which swap values both read old ones. */
static void copy_phi_through_memory(Scalarizer *s, const Inst *phi)
{
    Module *m = s->m;
    const Cfg *cfg = cfg_of(m, s->function);
    Access access = natural_access(m, phi->type);
    Id incoming = local_variable(m, s->function, phi->type);
    load_parts(m, phi->type, incoming, access, result_parts(s, phi));

    Cursor saved = edits(m)->cursor;
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        cursor_before(m, cfg->items[block_of(cfg, def(m, phi->arg[i + 1]))].terminator);
        if (op(def(m, phi->arg[i])) != SpvOpUndef)
            store_value(s, incoming, access, &phi->arg[i], phi->type);
    }
    edits(m)->cursor = saved;
}

/* ---- The walk ---- */

static void rewrite(Scalarizer *s, const Inst *inst)
{
    Module *m = s->m;
    Id type = op(inst) == SpvOpStore ? type_of(m, word(inst, 2)) : inst->type;
    switch (op(inst)) {
    case SpvOpLoad:
        load_parts(m, type, inst->arg[0], read_access(m, inst, 4, type), result_parts(s, inst));
        break;
    case SpvOpStore:
        store_value(s, word(inst, 1), read_access(m, inst, 3, type), words_of(inst) + 2, type);
        break;
    case SpvOpCompositeExtract:
        rewrite_extract(s, inst);
        break;
    case SpvOpCompositeInsert:
        rewrite_insert(s, inst);
        break;
    case SpvOpCompositeConstruct:
        if (lives_in_memory(m, type))
            construct_in_memory(s, inst);
        break;
    case SpvOpCopyLogical:
        if (lives_in_memory(m, type))
            copy_logically(m, type, *result_parts(s, inst), type_of(m, inst->arg[0]),
                           *parts_of(s, &inst->arg[0], type));
        break;
    case SpvOpSelect:
        rewrite_select(s, inst);
        break;
    case SpvOpPhi:
        if (!lives_in_memory(m, type))
            split_phi(s, inst);
        break;
    case SpvOpFunctionCall:
        rewrite_call(s, inst);
        break;
    case SpvOpReturnValue:
        type = s->function->begin->type;
        store_value(s, s->result_pointer, natural_access(m, type), words_of(inst) + 1, type);
        emit_return(m, 0);
        break;
    default:
        break;
    }
}

/* The old id stays only if something needs the whole value, and its parts only if something
 * needs those. */
static void finish_value(Scalarizer *s, const Inst *inst)
{
    Module *m = s->m;
    Use uses = id_get(&s->uses, inst->id);
    if (!works_on_parts(s, inst)) {
        if (uses & USED_IN_PARTS)
            take_apart(m, inst->type, inst->id, result_parts(s, inst));
        return;
    }
    const Id *parts = result_parts(s, inst);
    if (op(inst) == SpvOpPhi && lives_in_memory(m, inst->type))
        copy_phi_through_memory(s, inst);
    if (uses & USED_WHOLE)
        put_together(m, inst->type, inst->id, parts);

    bool has_own_parts =
        part_count(m, inst->type) &&
        (op(inst) == SpvOpLoad || op(inst) == SpvOpPhi || op(inst) == SpvOpSelect ||
         op(inst) == SpvOpFunctionCall || op(inst) == SpvOpFunctionParameter);
    transfer_annotations(m, inst->id, MOVE_NAMES,
                         uses & USED_WHOLE ? inst->id
                         : has_own_parts   ? parts[0]
                                           : 0);
}

void scalarize(Scalarizer *s, const Function *function)
{
    Module *m = s->m;
    s->function = function;
    if (id_get(&s->splits_signature, function->begin->id))
        rewrite_signature(s);

    const Inst *end_of_phis = function->begin;
    FOR_EACH_INST (inst, function) {
        bool gives_aggregate = is_aggregate(m, result_type(m, inst));
        if (works_on_parts(s, inst)) {
            cursor_before(m, inst);
            rewrite(s, inst);
            if (op(inst) != SpvOpCompositeExtract || gives_aggregate)
                remove_inst(m, inst);
        }
        if (!gives_aggregate)
            continue;

        if (op(inst) == SpvOpPhi && end_of_phis < inst)
            end_of_phis = last_phi(m, inst);
        if (op(inst) == SpvOpFunctionParameter)
            cursor_at_prologue(m, function);
        else
            cursor_after(m, op(inst) == SpvOpPhi ? end_of_phis : inst);
        finish_value(s, inst);
    }
}
