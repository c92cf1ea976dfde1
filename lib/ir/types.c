#include "ir/types.h"

bool is_opencl_number(const Module *m, Id type)
{
    const Inst *lane = def(m, lane_type(m, type));
    uint32_t width = number_width(m, type), lanes = lane_count(m, type);
    bool has_encoding = op(lane) == SpvOpTypeFloat && word_count(lane) > TYPE_FLOAT_WIDTH + 1;
    return (width == 16 || width == 32 || width == 64 || int_width(m, type) == 8) &&
           !has_encoding &&
           (!is_vector(m, type) || (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16);
}

uint64_t member_count(const Module *m, Id type)
{
    const Inst *inst = def(m, type);
    uint64_t length;
    switch (op(inst)) {
    case SpvOpTypeStruct:
        return word_count(inst) - TYPE_STRUCT_MEMBER_0_TYPE;
    case SpvOpTypeArray:
        return literal_bits(m, word(inst, TYPE_ARRAY_LENGTH), &length) ? length : 0;
    case SpvOpTypeVector:
        return word(inst, TYPE_VECTOR_COMPONENT_COUNT);
    default:
        return 0;
    }
}

Id member_type(const Module *m, Id type, uint64_t index)
{
    const Inst *inst = def(m, type);
    if (op(inst) == SpvOpTypeStruct)
        return index < member_count(m, type)
                   ? word(inst, TYPE_STRUCT_MEMBER_0_TYPE + (uint32_t)index)
                   : 0;
    if (op(inst) == SpvOpTypeArray)
        return word(inst, TYPE_ARRAY_ELEMENT_TYPE);
    return is_vector(m, type) ? lane_type(m, type) : 0;
}

static bool scalar_bits(const Module *m, const Inst *inst, uint64_t *bits)
{
    *bits = 0;
    if (op(inst) != SpvOpConstant || arg_count(inst) > 2)
        return op(inst) == SpvOpConstantNull;
    *bits = pair_key(optional_word(inst, CONSTANT_VALUE + 1), word(inst, CONSTANT_VALUE));
    *bits &= low_bits(number_width(m, inst->type));
    return true;
}

bool literal_bits(const Module *m, Id value, uint64_t *bits)
{
    const Inst *inst = def(m, value);
    if (op(inst) != SpvOpConstantComposite || !is_vector(m, inst->type) || !arg_count(inst))
        return scalar_bits(m, inst, bits);

    for (uint32_t i = 0; i < arg_count(inst); i++) {
        uint64_t lane;
        if (!scalar_bits(m, def(m, inst->arg[i]), &lane) || (i && lane != *bits))
            return false;
        *bits = lane;
    }
    return true;
}

bool signed_literal(const Module *m, Id value, int64_t *number)
{
    uint64_t bits;
    if (!literal_bits(m, value, &bits))
        return false;
    uint64_t sign = sign_bit(int_width(m, type_of(m, value)));
    *number = (int64_t)((bits ^ sign) - sign);
    return true;
}
