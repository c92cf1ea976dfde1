/* Questions about types and constants. Each takes any id, and answers 0 or false where it does
 * not apply. */
#ifndef SPVL_TYPES_H
#define SPVL_TYPES_H

#include "ir/module.h"

static inline Id type_of(const Module *m, Id value)
{
    const Inst *inst = def(m, value);
    if (has_typed_result(inst))
        return inst->type;
    return !is_known_opcode(op(inst)) && word_count(inst) > 2 && inst->id == value ? inst->type : 0;
}

/* The type of the value that an instruction defines. */
static inline Id result_type(const Module *m, const Inst *inst)
{
    return word_count(inst) > 2 && def(m, inst->id) == inst ? type_of(m, inst->id) : 0;
}

static inline bool is_void(const Module *m, Id type)
{
    return op(def(m, type)) == SpvOpTypeVoid;
}

static inline bool is_aggregate(const Module *m, Id type)
{
    return op(def(m, type)) == SpvOpTypeStruct || op(def(m, type)) == SpvOpTypeArray;
}

static inline bool is_vector(const Module *m, Id type)
{
    return op(def(m, type)) == SpvOpTypeVector;
}

static inline uint32_t lane_count(const Module *m, Id type)
{
    return is_vector(m, type) ? word(def(m, type), TYPE_VECTOR_COMPONENT_COUNT) : 1;
}

/* A vector's component type; any other type itself. */
static inline Id lane_type(const Module *m, Id type)
{
    return is_vector(m, type) ? word(def(m, type), TYPE_VECTOR_COMPONENT_TYPE) : type;
}

/* The width of an integer type, or of the lanes of an integer vector. */
static inline uint32_t int_width(const Module *m, Id type)
{
    const Inst *lane = def(m, lane_type(m, type));
    return op(lane) == SpvOpTypeInt ? word(lane, TYPE_INT_WIDTH) : 0;
}

static inline uint32_t float_width(const Module *m, Id type)
{
    const Inst *lane = def(m, lane_type(m, type));
    return op(lane) == SpvOpTypeFloat ? word(lane, TYPE_FLOAT_WIDTH) : 0;
}

static inline uint32_t number_width(const Module *m, Id type)
{
    return int_width(m, type) | float_width(m, type);
}

/* A scalar or vector of numbers that OpenCL C has, and so one that OpenCL.std takes. */
bool is_opencl_number(const Module *m, Id type);

static inline bool is_bool(const Module *m, Id type)
{
    return op(def(m, lane_type(m, type))) == SpvOpTypeBool;
}

static inline bool is_scalar_bool(const Module *m, Id value)
{
    return op(def(m, type_of(m, value))) == SpvOpTypeBool;
}

static inline bool is_pointer(const Module *m, Id type)
{
    const Inst *inst = def(m, type);
    return op(inst) == SpvOpTypePointer ||
           (op(inst) == OP_TYPE_UNTYPED_POINTER &&
            word_count(inst) > TYPE_UNTYPED_POINTER_KHR_STORAGE_CLASS);
}

static inline Id pointee(const Module *m, Id type)
{
    return op(def(m, type)) == SpvOpTypePointer ? word(def(m, type), TYPE_POINTER_TYPE) : 0;
}

/* SpvStorageClassMax for anything but a pointer type. */
static inline uint32_t storage_class(const Module *m, Id type)
{
    return is_pointer(m, type) ? word(def(m, type), TYPE_POINTER_STORAGE_CLASS)
                               : (uint32_t)SpvStorageClassMax;
}

static inline uint32_t pointer_storage(const Module *m, Id pointer)
{
    return storage_class(m, type_of(m, pointer));
}

/* These two take an instruction of the class OP_VARIABLE. */
static inline Id variable_type(const Module *m, const Inst *variable)
{
    if (op(variable) == SpvOpVariable)
        return pointee(m, variable->type);
    return optional_word(variable, UNTYPED_VARIABLE_KHR_DATA_TYPE);
}

static inline Id initializer_of(const Inst *variable)
{
    return optional_word(variable, op(variable) == SpvOpVariable
                                       ? VARIABLE_INITIALIZER
                                       : UNTYPED_VARIABLE_KHR_INITIALIZER);
}

static inline bool is_private_variable(const Module *m, const Inst *inst)
{
    return is_a(inst, OP_VARIABLE) && storage_class(m, inst->type) == SpvStorageClassFunction;
}

/* How many words a literal of a number type takes. */
static inline uint32_t literal_words(uint32_t width)
{
    return width > 32 ? (width - 1) / 32 + 1 : 1;
}

static inline uint64_t low_bits(uint32_t width)
{
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

static inline uint64_t sign_bit(uint32_t width)
{
    return low_bits(width) ^ low_bits(width) >> 1;
}

/* The members of a struct, array or vector; 0 for an array with a specializable length. */
uint64_t member_count(const Module *m, Id type);
Id member_type(const Module *m, Id type, uint64_t index);

/* Fixed when the module is written: not a specialization constant, nor an undef. */
static inline bool is_literal(const Module *m, Id value)
{
    return is_a(def(m, value), OP_LITERAL);
}

/* Fixed by the time the driver compiles the module. */
static inline bool is_constant(const Module *m, Id value)
{
    return is_a(def(m, value), OP_CONSTANT);
}

/* Reads a scalar literal, or a vector literal whose lanes are all alike, zero-extended. Refuses one
 * of over 64 bits, unless it is a null constant. */
bool literal_bits(const Module *m, Id value, uint64_t *bits);
/* The same for an integer, sign-extended. */
bool signed_literal(const Module *m, Id value, int64_t *number);

#endif
