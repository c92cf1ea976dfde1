#include "features/formulas.h"

Id zero_extend(Module *m, Id value, uint32_t count)
{
    uint32_t spare = width_of(m, value) - count;
    if (spare && count <= 64)
        return binary_with(m, SpvOpBitwiseAnd, value, low_bits(count));
    return shift_right(m, shift_left(m, value, spare), spare);
}

Id sign_extend(Module *m, Id value, uint32_t count)
{
    uint32_t spare = width_of(m, value) - count;
    return shift_right_signed(m, shift_left(m, value, spare), spare);
}

Id lane_of(Module *m, Id value, uint32_t index)
{
    return is_vector(m, type_of(m, value)) ? extract(m, value, index) : value;
}

Id from_lanes(Module *m, Id type, const Id *lanes)
{
    if (!is_vector(m, type))
        return lanes[0];
    Id vector = null_constant(m, type);
    for (uint32_t i = 0; i < lane_count(m, type); i++)
        vector = insert(m, vector, i, lanes[i]);
    return vector;
}

/* An offset or a count, as a value like `base`. */
static Id field_operand(Module *m, const Inst *inst, Id operand, Id base)
{
    if (!int_width(m, type_of(m, operand)) || is_vector(m, type_of(m, operand)))
        malformed(m, inst, "has an offset or a count that is not an integer");
    return splat(m, inst->type, resize_unsigned(m, operand, width_of(m, base)));
}

/* A count may be anything from 0 to the width, but a shift by the width is undefined. So an empty
 * field is taken for one bit at offset 0, and its result is chosen at the end. */
static Id bit_field(Module *m, const Inst *inst, Id base)
{
    bool is_insert = op(inst) == SpvOpBitFieldInsert;
    Id offset = field_operand(m, inst, inst->arg[1 + is_insert], base);
    Id count = field_operand(m, inst, inst->arg[2 + is_insert], base);
    Id is_empty = compare_with(m, SpvOpIEqual, count, 0);
    offset = choose(m, is_empty, like(m, base, 0), offset);
    count = choose(m, is_empty, like(m, base, 1), count);
    Id spare = binary(m, SpvOpISub, like(m, base, width_of(m, base)), count);

    if (is_insert) {
        Id ones = unary(m, SpvOpNot, like(m, base, 0));
        Id mask = binary(m, SpvOpShiftRightLogical, ones, spare);
        Id field = binary(m, SpvOpShiftLeftLogical,
                          resize_unsigned(m, inst->arg[1], width_of(m, base)), offset);
        Id changes = binary(m, SpvOpBitwiseXor, base, field);
        mask = binary(m, SpvOpShiftLeftLogical, mask, offset);
        changes = binary(m, SpvOpBitwiseAnd, changes, mask);
        return choose(m, is_empty, base, binary(m, SpvOpBitwiseXor, base, changes));
    }
    Id at_top = binary(m, SpvOpShiftLeftLogical, base, binary(m, SpvOpISub, spare, offset));
    bool is_signed = op(inst) == SpvOpBitFieldSExtract;
    Id field =
        binary(m, is_signed ? SpvOpShiftRightArithmetic : SpvOpShiftRightLogical, at_top, spare);
    return choose(m, is_empty, like(m, base, 0), field);
}

/* In at least 32 bits, as IGC mishandles arithmetic in 16. */
Id expand_bit_field(Module *m, const Inst *inst)
{
    uint32_t width = int_width(m, inst->type);
    if (!is_integer(m, inst->type) || type_of(m, inst->arg[0]) != inst->type ||
        (op(inst) == SpvOpBitFieldInsert && type_of(m, inst->arg[1]) != inst->type))
        malformed(m, inst, "does not take and give one type of integer");
    Id base = resize_unsigned(m, inst->arg[0], MAX(width, 32));
    return resize_unsigned(m, bit_field(m, inst, base), width);
}
