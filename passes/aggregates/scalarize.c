/* Rewrites each instruction that touches an aggregate into instructions on its parts. */
#include "aggregates/scalarize.h"
#include "aggregates/signatures.h"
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

static void rewrite_extract(Values *v, const Inst *inst)
{
    Module *m = v->m;
    Id type = type_of(m, inst->arg[0]);
    const Id *parts = parts_of(v, &inst->arg[0], type);
    Path path = follow_indices(m, inst, 1, type);
    if (is_aggregate(m, path.type) != is_aggregate(m, inst->type))
        malformed(m, inst, "has the wrong result type");

    Id leaf = 0;
    if (lives_in_memory(m, type)) {
        Place place = member_place(m, parts[0], type, inst, 1, path);
        if (is_aggregate(m, path.type))
            load_parts(m, inst->type, place.pointer, place.access, result_parts(v, inst));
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

static void rewrite_insert(Values *v, const Inst *inst)
{
    Module *m = v->m;
    const Id *parts = result_parts(v, inst), *old = parts_of(v, &inst->arg[1], inst->type);
    Path path = follow_indices(m, inst, 2, inst->type);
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
    store_value(v, place.pointer, place.access, &member, path.type);
}

static void construct_in_memory(Values *v, const Inst *inst)
{
    Module *m = v->m;
    Id variable = *result_parts(v, inst);
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        Id member = member_type(m, inst->type, i);
        if (!member)
            malformed(m, inst, "has the wrong number of constituents");
        Access access = {
            .align = member_alignment(m, inst->type, i, natural_access(m, inst->type).align)};
        store_value(v, member_pointer(m, variable, inst->type, i), access, &inst->arg[i], member);
    }
}

/* ---- Selects and phis ---- */

static void rewrite_select(Values *v, const Inst *inst)
{
    Id types[MAX_LEAVES];
    uint32_t count = part_types(v->m, inst->type, types);
    const Id *parts = result_parts(v, inst);
    const Id *if_true = parts_of(v, &inst->arg[1], inst->type);
    const Id *if_false = parts_of(v, &inst->arg[2], inst->type);
    for (uint32_t i = 0; i < count; i++)
        EMIT_AS(v->m, parts[i], SpvOpSelect, types[i], inst->arg[0], if_true[i], if_false[i]);
}

static void split_phi(Values *v, const Inst *phi)
{
    Id types[MAX_LEAVES];
    uint32_t count = part_types(v->m, phi->type, types);
    const Id *parts = result_parts(v, phi);
    Id *args = NEW(&v->m->scratch, Id, arg_count(phi));
    for (uint32_t part = 0; part < count; part++) {
        for (uint32_t i = 0; i < arg_count(phi); i++)
            args[i] = i % 2 ? phi->arg[i] : parts_of(v, &phi->arg[i], phi->type)[part];
        emit_words_as(v->m, parts[part], SpvOpPhi, types[part], args, arg_count(phi));
    }
}

/* Each predecessor fills a second variable, so that phis which swap values both read old ones. */
static void copy_phi_through_memory(Values *v, const Inst *phi)
{
    Module *m = v->m;
    const Cfg *cfg = cfg_of(m, v->survey->function);
    Access access = natural_access(m, phi->type);
    Id incoming = local_variable(m, v->survey->function, phi->type);
    load_parts(m, phi->type, incoming, access, result_parts(v, phi));

    Cursor saved = edits(m)->cursor;
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        cursor_before(m, cfg->items[block_of(cfg, def(m, phi->arg[i + 1]))].terminator);
        if (op(def(m, phi->arg[i])) != SpvOpUndef)
            store_value(v, incoming, access, &phi->arg[i], phi->type);
    }
    edits(m)->cursor = saved;
}

/* ---- The walk ---- */

static void rewrite(Values *v, const Inst *inst, Id result_pointer)
{
    Module *m = v->m;
    Id type = op(inst) == SpvOpStore ? type_of(m, word(inst, STORE_OBJECT)) : inst->type;
    switch (op(inst)) {
    case SpvOpLoad:
        load_parts(m, type, inst->arg[0], read_access(m, inst, LOAD_MEMORY_ACCESS, type),
                   result_parts(v, inst));
        break;
    case SpvOpStore:
        store_value(v, word(inst, STORE_POINTER), read_access(m, inst, STORE_MEMORY_ACCESS, type),
                    words_of(inst) + STORE_OBJECT, type);
        break;
    case SpvOpCompositeExtract:
        rewrite_extract(v, inst);
        break;
    case SpvOpCompositeInsert:
        rewrite_insert(v, inst);
        break;
    case SpvOpCompositeConstruct:
        if (lives_in_memory(m, type))
            construct_in_memory(v, inst);
        break;
    case SpvOpCopyLogical:
        if (lives_in_memory(m, type))
            copy_logically(m, type, *result_parts(v, inst), type_of(m, inst->arg[0]),
                           *parts_of(v, &inst->arg[0], type));
        break;
    case SpvOpSelect:
        rewrite_select(v, inst);
        break;
    case SpvOpPhi:
        if (!lives_in_memory(m, type))
            split_phi(v, inst);
        break;
    case SpvOpFunctionCall:
        rewrite_call(v, inst);
        break;
    case SpvOpReturnValue:
        type = v->survey->function->begin->type;
        store_value(v, result_pointer, natural_access(m, type), words_of(inst) + RETURN_VALUE_VALUE,
                    type);
        emit_return(m, 0);
        break;
    default:
        break;
    }
}

/* The old id stays only if something needs the whole value, and its parts only if something
 * needs those. */
static void finish_value(Values *v, const Inst *inst)
{
    Module *m = v->m;
    Use uses = id_get(&v->survey->uses, inst->id);
    if (!works_on_parts(v->survey, inst)) {
        if (uses & USED_IN_PARTS)
            take_apart(m, inst->type, inst->id, result_parts(v, inst));
        return;
    }
    const Id *parts = result_parts(v, inst);
    if (op(inst) == SpvOpPhi && lives_in_memory(m, inst->type))
        copy_phi_through_memory(v, inst);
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

void scalarize(Values *v)
{
    Module *m = v->m;
    const Function *function = v->survey->function;
    Id result_pointer =
        id_get(&v->survey->splits_signature, function->begin->id) ? rewrite_signature(v) : 0;

    const Inst *end_of_phis = function->begin;
    FOR_EACH_INST (inst, function) {
        bool gives_aggregate = is_aggregate(m, result_type(m, inst));
        if (works_on_parts(v->survey, inst)) {
            cursor_before(m, inst);
            rewrite(v, inst, result_pointer);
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
        finish_value(v, inst);
    }
}

void scalarize_bodies(Module *m, const IdMap *functions)
{
    Survey survey = survey_create(m);
    Values values = values_create(&survey);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(functions, function->begin->id) && survey_aggregates(&survey, function))
            scalarize(&values);
    }
}
