/* Short names for the builder calls that long formulas are made of. All take vectors too. */
#ifndef SPVL_FORMULAS_H
#define SPVL_FORMULAS_H

#include "transform/lower.h"

static inline uint32_t width_of(const Module *m, Id value)
{
    return number_width(m, type_of(m, value));
}

/* A constant of the type that `value` has. */
static inline Id like(Module *m, Id value, uint64_t bits)
{
    return constant(m, type_of(m, value), bits);
}

static inline Id unary(Module *m, uint32_t opcode, Id a)
{
    return EMIT(m, opcode, type_of(m, a), a);
}

static inline Id compare_with(Module *m, uint32_t opcode, Id a, uint64_t bits)
{
    return compare(m, opcode, a, like(m, a, bits));
}

static inline Id shift_left(Module *m, Id a, uint32_t amount)
{
    return amount ? binary_with(m, SpvOpShiftLeftLogical, a, amount) : a;
}

static inline Id shift_right(Module *m, Id a, uint32_t amount)
{
    return amount ? binary_with(m, SpvOpShiftRightLogical, a, amount) : a;
}

static inline Id shift_right_signed(Module *m, Id a, uint32_t amount)
{
    return amount ? binary_with(m, SpvOpShiftRightArithmetic, a, amount) : a;
}

static inline Id one_or_zero(Module *m, Id condition, Id type)
{
    Id one = constant(m, type, 1);
    return choose(m, condition, one, constant(m, type, 0));
}

/* The integers with the bits of a number. */
static inline Id bits_of(Module *m, Id value)
{
    return bitcast(m, shaped_like(m, type_of(m, value), int_type(m, width_of(m, value))), value);
}

static inline Id opencl_unary(Module *m, uint32_t instruction, Id a)
{
    return EMIT(m, SpvOpExtInst, type_of(m, a), opencl_import(m), instruction, a);
}

/* The low `count` bits of an integer, with zeros or with copies of the highest above them. */
Id zero_extend(Module *m, Id value, uint32_t count);
Id sign_extend(Module *m, Id value, uint32_t count);

/* Lane `index` of a vector. A scalar is its own only lane. */
Id lane_of(Module *m, Id value, uint32_t index);

/* The scalar or vector of `type` that has these lanes. */
Id from_lanes(Module *m, Id type, const Id *lanes);

enum { MAX_LANES = 16 };

/* An integer type, or a vector of no more than MAX_LANES of them. */
static inline bool is_integer(const Module *m, Id type)
{
    return int_width(m, type) && lane_count(m, type) - 1 < MAX_LANES;
}

/* The formula for OpBitFieldInsert, OpBitFieldSExtract and OpBitFieldUExtract, at any width. */
Id expand_bit_field(Module *m, const Inst *inst);

#endif
