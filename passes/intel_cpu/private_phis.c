/* In a kernel with barriers, Intel's CPU runtime moves each private variable into a buffer with a
 * part for each work-item. A phi of such addresses can get, on one edge, what was computed for
 * another. */
#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "rule.h"
#include "transform/detours.h"
#include "transform/hide.h"
#include "transform/report.h"

/* The private variable that a pointer is the very address of, or 0. */
static Id addressed_variable(Module *m, Id pointer)
{
    enum { MAX_STEPS = 8 };
    for (int step = 0; step < MAX_STEPS && pointer_origin(m, pointer) != pointer; step++) {
        const Inst *inst = def(m, pointer);
        Chain chain;
        if (!read_chain(m, inst, &chain))
            chain = (Chain){.base = inst->arg[0]};
        for (uint32_t i = 0; i < chain.count; i++) {
            uint64_t index;
            if (!literal_bits(m, chain.indices[i], &index) || index)
                return 0;
        }
        pointer = chain.base;
    }
    const Inst *origin = def(m, pointer);
    return op(origin) == SpvOpVariable && is_private_variable(m, origin) ? pointer : 0;
}

static Id address_as(Module *m, Id variable, Id type)
{
    if (storage_class(m, type) != SpvStorageClassGeneric)
        return bitcast(m, type, variable);
    return EMIT(m, SpvOpPtrCastToGeneric, type, cast_pointer(m, variable, pointee(m, type)));
}

/* The phi gives the number of its edge, and selects go by that. */
static void select_addresses(Module *m, const Inst *phi, const Inst *end_of_phis)
{
    uint32_t count = arg_count(phi), addresses = 0;
    for (uint32_t i = 0; i + 1 < count; i += 2)
        addresses += addressed_variable(m, phi->arg[i]) != 0;
    if (addresses < 2)
        return;
    Id number = int_type(m, 32), *numbers = NEW(&m->scratch, Id, count),
       *others = NEW(&m->scratch, Id, count);
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        numbers[i] = constant(m, number, i);
        others[i] = addressed_variable(m, phi->arg[i]) ? unused_value(m, phi->type) : phi->arg[i];
        numbers[i + 1] = others[i + 1] = phi->arg[i + 1];
    }
    cursor_before(m, phi);
    Id edge = emit_words(m, SpvOpPhi, number, numbers, count);
    Id result = 2 * addresses < count ? emit_words(m, SpvOpPhi, phi->type, others, count) : 0;
    cursor_after(m, end_of_phis);
    edge = flip_by(m, edge, opaque_zero(m));
    for (uint32_t i = 0; i + 1 < count; i += 2) {
        Id variable = addressed_variable(m, phi->arg[i]);
        if (!variable)
            continue;
        Id address = address_as(m, variable, phi->type);
        result = result ? choose(m, compare(m, SpvOpIEqual, edge, numbers[i]), address, result)
                        : address;
    }
    replace_inst(m, phi, result);
    report_rewrite(m, phi);
}

static void select_merged_addresses(Module *m, const Cfg *cfg)
{
    FOR_EACH (Block, block, *cfg) {
        const Inst *end_of_phis = last_phi(m, block->label);
        for (const Inst *phi = next_phi(m, block->label); phi; phi = next_phi(m, phi)) {
            if (pointee(m, phi->type))
                select_addresses(m, phi, end_of_phis);
        }
    }
}

/* A variable that is set in three places may become such a phi. So of the stores of one address,
 * all but the first get an opaque offset of zero. */
static void offset_stored_addresses(Module *m, const IdMap *near_barriers)
{
    IdMap store_counts = id_map(m, &m->scratch), is_stored = store_counts;
    Numbers stores = {0};
    FOR_EACH_OP (store, m, SpvOpStore) {
        Id variable = word(store, STORE_POINTER);
        if (pointee(m, type_of(m, word(store, STORE_OBJECT))) &&
            is_private_variable(m, def(m, variable)) &&
            id_get(near_barriers, function_of(m, store)->begin->id)) {
            id_set(&store_counts, variable, id_get(&store_counts, variable) + 1);
            PUSH(&m->scratch, stores, offset_of(m, store));
        }
    }
    FOR_EACH (uint32_t, offset, stores) {
        const Inst *store = inst_at(m, *offset);
        Id pointer = word(store, STORE_OBJECT), variable = addressed_variable(m, pointer);
        if (!variable || id_get(&store_counts, word(store, STORE_POINTER)) < 3)
            continue;
        if (id_get(&is_stored, variable)) {
            cursor_before(m, store);
            Id zero = resize_unsigned(m, opaque_zero(m), m->pointer_width);
            pointer = EMIT(m, SpvOpInBoundsPtrAccessChain, type_of(m, pointer), pointer, zero);
            edit_operands(m, store)[STORE_OBJECT] = pointer;
            report_rewrite(m, store);
        }
        id_set(&is_stored, variable, true);
    }
}

static void keep_addresses_out_of_phis(Module *m)
{
    IdMap near_barriers = functions_near_barriers(m);
    if (is_empty_map(&near_barriers))
        return;
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(&near_barriers, function->begin->id) && function->entry)
            select_merged_addresses(m, cfg_of(m, function));
    }
    offset_stored_addresses(m, &near_barriers);
}

const Rule private_phis_rule = {
    NAMED("private-phis"),
    .run = keep_addresses_out_of_phis,
    .summary = "keep private addresses out of phis in a kernel with barriers",
    .explanation =
        "In a kernel with barriers, Intel's CPU runtime can give work-items each other's "
        "private variables if a phi merges their addresses. Such a phi becomes selects.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH,
    .symptom = "work-items share a private array, after a barrier and a choice among arrays",
    .needs[INTEL_CPU] = {.evidence = "wrong results or a crash on 2024.2.1 to 2026.2.0"},
};
