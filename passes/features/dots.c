#include "features/dots.h"
#include "features/formulas.h"

enum { PACKED_LANES = 4 };

/* A scalar holds four bytes, the first in its lowest bits. */
static Id factor(Module *m, Id operand, uint32_t index, bool is_signed, uint32_t width)
{
    Id lane = is_vector(m, type_of(m, operand))
                  ? extract(m, operand, index)
                  : resize_unsigned(m, shift_right(m, operand, 8 * index), 8);
    return is_signed ? resize_signed(m, lane, width) : resize_unsigned(m, lane, width);
}

/* Only the last addition saturates: an overflow before it leaves the result undefined. */
Id expand_dot(Module *m, const Inst *inst)
{
    bool is_signed = op(inst) == SpvOpSDot || op(inst) == SpvOpSDotAccSat;
    bool is_unsigned = op(inst) == SpvOpUDot || op(inst) == SpvOpUDotAccSat;
    bool accumulates = op(inst) != SpvOpSDot && op(inst) != SpvOpUDot && op(inst) != SpvOpSUDot;
    if (arg_count(inst) < 2U + accumulates || !int_width(m, inst->type) || is_vector(m, inst->type))
        malformed(m, inst, "has too few operands, or does not give an integer");
    Id a = inst->arg[0], b = inst->arg[1], type = type_of(m, a), sum = 0;
    if (!is_integer(m, type) || type_of(m, b) != type)
        malformed(m, inst, "does not take two vectors of one type");

    uint32_t width = int_width(m, inst->type);
    for (uint32_t i = 0; i < (is_vector(m, type) ? lane_count(m, type) : PACKED_LANES); i++) {
        Id left = factor(m, a, i, !is_unsigned, width);
        Id product = binary(m, SpvOpIMul, left, factor(m, b, i, is_signed, width));
        sum = sum ? binary(m, SpvOpIAdd, sum, product) : product;
    }
    if (!accumulates)
        return sum;
    uint32_t add = is_unsigned ? OpenCLstd_UAdd_sat : OpenCLstd_SAdd_sat;
    return EMIT(m, SpvOpExtInst, inst->type, opencl_import(m), add, sum, inst->arg[2]);
}

void lower_each_dot(Module *m, Lowering *lowering)
{
    FOR_EACH_IN_CLASS (inst, m, OP_INTEGER_DOT)
        lower_one(m, inst, lowering);
}
