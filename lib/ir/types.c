#include "ir/types.h"

uint64_t member_count(const Module *m, Id type)
{
    const Inst *inst = def(m, type);
    uint64_t length;
    switch (op(inst)) {
    case SpvOpTypeStruct:
        return word_count(inst) - 2;
    case SpvOpTypeArray:
        return literal_bits(m, word(inst, 3), &length) ? length : 0;
    case SpvOpTypeVector:
        return word(inst, 3);
    default:
        return 0;
    }
}

Id member_type(const Module *m, Id type, uint64_t index)
{
    const Inst *inst = def(m, type);
    if (op(inst) == SpvOpTypeStruct)
        return index < word_count(inst) - 2 ? word(inst, 2 + (uint32_t)index) : 0;
    return op(inst) == SpvOpTypeArray || op(inst) == SpvOpTypeVector ? word(inst, 2) : 0;
}

static bool scalar_bits(const Module *m, const Inst *inst, uint64_t *bits)
{
    *bits = 0;
    if (op(inst) == SpvOpConstant) {
        *bits = arg_count(inst) > 1 ? pair_key(inst->arg[1], inst->arg[0]) : inst->arg[0];
        *bits &= low_bits(int_width(m, inst->type) | float_width(m, inst->type));
    }
    return op(inst) == SpvOpConstant || op(inst) == SpvOpConstantNull;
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
