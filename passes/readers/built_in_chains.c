/* Readers turn each load of a built-in variable into calls, and understand few pointers into one.
 * All of them take a load of the whole variable. */
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

/* A pointer to byte `offset + index * stride` of a variable. */
typedef struct Place {
    const Inst *pointer, *variable;
    uint64_t offset, stride;
    Id index; /* or 0 */
} Place;

static bool is_built_in_variable(Module *m, Id id)
{
    const Inst *inst = def(m, id);
    return is_a(inst, OP_VARIABLE) && !is_private_variable(m, inst) &&
           built_in_of(m, id) != NO_BUILT_IN;
}

static bool is_cast(const Module *m, const Inst *plain)
{
    return is_pointer(m, plain->type) &&
           (op(plain) == SpvOpBitcast || op(plain) == SpvOpPtrCastToGeneric ||
            op(plain) == SpvOpCopyObject);
}

/* Without a walk through the functions. */
static bool may_point_into_built_in(Module *m)
{
    static const uint32_t others[] = {SpvOpBitcast, SpvOpPtrCastToGeneric, SpvOpCopyObject};
    FOR_EACH_IN_CLASS (inst, m, OP_CHAIN) {
        Chain chain;
        if (read_chain(m, inst, &chain) && is_built_in_variable(m, chain.base))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        FOR_EACH_OP (inst, m, others[i]) {
            if (is_built_in_variable(m, inst->arg[0]))
                return true;
        }
    }
    return has_op(m, SpvOpSpecConstantOp) || has_op(m, OP_UNTYPED_VARIABLE);
}

static bool follow_chain(Module *m, const Chain *chain, Place *place)
{
    Id type = chain->over;
    for (uint32_t i = 0; i < chain->count; i++) {
        bool is_in_struct = i >= chain->has_element && op(def(m, type)) == SpvOpTypeStruct;
        type = step_type(m, chain, i, type);
        if (is_in_struct || !type || !layout_of(m, type).is_known)
            return false;
        int64_t number;
        if (signed_literal(m, chain->indices[i], &number)) {
            place->offset += (uint64_t)number * layout_of(m, type).size;
        } else if (!place->index && int_width(m, type_of(m, chain->indices[i]))) {
            place->index = chain->indices[i];
            place->stride = layout_of(m, type).size;
        } else {
            return false;
        }
    }
    return true;
}

/* Moves `place` on to the pointer that `user` makes of it. */
static bool follow(Module *m, const Inst *user, Place *place)
{
    const Inst *plain = as_instruction(m, user);
    Chain chain;
    Id base = place->pointer->id;
    place->pointer = user;
    if (!has_typed_result(plain) || !is_pointer(m, plain->type))
        return false;
    return is_cast(m, plain) ||
           (read_chain(m, plain, &chain) && chain.base == base && follow_chain(m, &chain, place));
}

static Id load_whole(Module *m, const Place *place, Id type)
{
    return EMIT(m, SpvOpLoad, type, place->variable->id);
}

/* The variable, a lane, or a part of a lane. Returns 0 for anything else. */
static Id read_place(Module *m, const Place *place, Id wanted)
{
    Id type = variable_type(m, place->variable), lane = lane_type(m, type);
    if (wanted == type && !place->index && !place->offset)
        return load_whole(m, place, type);
    uint32_t size = int_width(m, type) / 8;
    if (!size || !is_opencl_number(m, type) || !is_opencl_number(m, wanted) ||
        !int_width(m, wanted) || is_vector(m, wanted))
        return 0;
    uint32_t first_bit = (uint32_t)(place->offset % size) * 8;
    if (first_bit + int_width(m, wanted) > size * 8 || place->stride % size ||
        (place->index ? !is_vector(m, type) : place->offset / size >= lane_count(m, type)))
        return 0;

    Id value = load_whole(m, place, type);
    if (place->index) {
        Id index = resize_signed(m, place->index, m->pointer_width);
        if (place->stride != size)
            index = binary_with(m, SpvOpIMul, index, place->stride / size);
        if (place->offset / size)
            index = binary_with(m, SpvOpIAdd, index,
                                (uint64_t)((int64_t)(place->offset - first_bit / 8) / size));
        value = EMIT(m, SpvOpVectorExtractDynamic, lane, value, index);
    } else if (is_vector(m, type)) {
        value = extract(m, value, (uint32_t)(place->offset / size));
    }
    if (first_bit)
        value = binary_with(m, SpvOpShiftRightLogical, value, first_bit);
    return bitcast(m, wanted, resize_unsigned(m, value, int_width(m, wanted)));
}

static bool replace_load(Module *m, const Place *place, const Inst *load)
{
    cursor_before(m, load);
    Id value = read_place(m, place, load->type);
    if (value)
        finish_lowering(m, load, value);
    return value;
}

static void read_built_ins_whole(Module *m)
{
    if (!may_point_into_built_in(m))
        return;
    VECTOR(Place) places = {0};
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (is_built_in_variable(m, variable->id))
            PUSH(&m->scratch, places, (Place){variable, .variable = variable});
    }
    IdLists users = find_users(m, NULL);
    IdMap is_gone = id_map(m, &m->scratch), is_seen = is_gone;
    for (uint32_t i = 0; i < places.count; i++) {
        const Place place = places.items[i];
        bool is_whole = place.pointer == place.variable;
        FOR_EACH_LISTED (offset, &users, place.pointer->id) {
            const Inst *user = inst_at(m, offset);
            Place next = place;
            if (op(user) == SpvOpLoad && word(user, LOAD_POINTER) == place.pointer->id &&
                !id_get(&is_gone, user->id)) {
                if (is_whole && user->type == variable_type(m, place.variable))
                    continue;
                if (replace_load(m, &place, user))
                    id_set(&is_gone, user->id, true);
                else
                    report_left(m, user, "the load is not of one lane of the built-in");
            } else if (follow(m, user, &next) && !id_get(&is_seen, user->id)) {
                id_set(&is_seen, user->id, true);
                PUSH(&m->scratch, places, next);
            } else if (!is_inert(m, user)) {
                report_left(m, user, "a pointer into a built-in is used for more than a load");
            }
        }
    }
    while (places.count) {
        const Place place = POP(places);
        bool is_dead = place.pointer != place.variable;
        FOR_EACH_LISTED (offset, &users, place.pointer->id)
            is_dead &=
                has_typed_result(inst_at(m, offset)) && id_get(&is_gone, inst_at(m, offset)->id);
        if (is_dead) {
            retire_inst(m, place.pointer);
            id_set(&is_gone, place.pointer->id, true);
            if (!id_get(&users.heads, place.pointer->id))
                report_rewrite(m, place.pointer);
        }
    }
}

const Rule built_in_chains_rule = {
    NAMED("built-in-chains"),
    .run = read_built_ins_whole,
    .summary = "load a built-in variable whole, and pick the lane after",
    .explanation = "Readers misread a load through a chain or cast of a built-in variable. The "
                   "whole variable is loaded, and the lane is extracted from it.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "an id or size of a dimension that is chosen at run time is wrong",
    .advice = "load the built-in first, and pass its value on",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "crashes IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "wrong results on 5.0 to 7.1"},
};
