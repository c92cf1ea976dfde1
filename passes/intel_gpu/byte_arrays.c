#include "intel_gpu/byte_arrays.h"
#include "analysis/layout.h"

static bool may_be_private(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassGeneric ||
           storage == SpvStorageClassPrivate;
}

static bool wraps_bytes(Module *m, Id type)
{
    return is_aggregate(m, type) && layout_of(m, type).wraps_bytes;
}

bool may_have_byte_chains(Module *m)
{
    if (!has_op(m, SpvOpTypeArray))
        return false;
    FOR_EACH_OP (type, m, SpvOpTypePointer) {
        if (may_be_private(word(type, TYPE_POINTER_STORAGE_CLASS)) &&
            wraps_bytes(m, word(type, TYPE_POINTER_TYPE)))
            return true;
    }
    return has_op(m, VENDOR_OPS);
}

bool read_byte_chain(Module *m, const Inst *inst, Chain *chain)
{
    if (!read_chain(m, inst, chain) || !may_be_private(storage_class(m, lane_type(m, inst->type))))
        return false;
    Id base_type = type_of(m, chain->base);
    if (is_vector(m, base_type))
        return wraps_bytes(m, chain->over ? chain->over : pointee(m, lane_type(m, base_type)));
    return wraps_bytes(m, chain->over) && may_be_private(real_storage_class(m, chain->base));
}

static bool is_zero(const Module *m, Id index)
{
    uint64_t bits;
    return literal_bits(m, index, &bits) && !bits;
}

bool moves_in_units(Module *m, const Chain *chain, uint64_t unit)
{
    Id type = chain->over;
    for (uint32_t i = 0; i < chain->count; i++) {
        type = step_type(m, chain, i, type);
        Layout stride = layout_of(m, type);
        if (!is_zero(m, chain->indices[i]) && (!stride.is_known || stride.size % unit))
            return false;
    }
    return true;
}

static Id add(Module *m, Id sum, Id term)
{
    return sum ? binary(m, SpvOpIAdd, sum, term) : term;
}

/* A wrapper's only member is at offset 0, so each index just counts objects of the type that it
 * reaches. Indices are signed, and are widened before they are scaled. */
Id step_over(Module *m, const Chain *chain, Id element)
{
    uint64_t unit = layout_of(m, element).size, fixed = 0;
    Id type = chain->over, steps = 0;
    for (uint32_t i = 0; i < chain->count; i++) {
        type = step_type(m, chain, i, type);
        if (!type)
            malformed(m, def(m, chain->base), "is the base of an access chain with a bad index");
        Layout stride = layout_of(m, type);
        int64_t literal;
        if (signed_literal(m, chain->indices[i], &literal) && (stride.is_known || !literal)) {
            fixed += (uint64_t)literal * (stride.size / unit);
            continue;
        }
        Id term = resize_signed(m, chain->indices[i], m->pointer_width);
        if (!stride.is_known)
            term = binary(m, SpvOpIMul, term, size_of(m, type));
        else if (stride.size != unit)
            term = binary_with(m, SpvOpIMul, term, stride.size / unit);
        steps = add(m, steps, term);
    }
    if (fixed || !steps)
        steps = add(m, steps, constant(m, int_type(m, m->pointer_width), fixed));

    Chain step = {
        chain->base, element, &steps, 1, .has_element = true, .in_bounds = chain->in_bounds};
    return emit_chain(m, &step, element);
}
