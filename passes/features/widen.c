#include "features/widen.h"
#include "analysis/pointers.h"
#include "features/formulas.h"
#include "features/packing.h"
#include "features/retype.h"
#include "ir/operands.h"

static bool is_odd(const Module *m, Id type)
{
    uint32_t width = int_width(m, type);
    return width && container_width(width) != width;
}

static bool is_odd_vector(const Module *m, Id type)
{
    return is_vector(m, type) && is_odd(m, type);
}

/* What an instruction needs above the width of an operand. */
typedef enum { UNKNOWN, ANYTHING, ZEROS, SIGNS } Filling;

static Filling filling_for(const Module *m, const Inst *inst, uint32_t index)
{
    switch (op(inst)) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpSNegate:
    case SpvOpNot:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
    case SpvOpConvertPtrToU:
        return ANYTHING;
    case SpvOpShiftLeftLogical:
        return index == SHIFT_LEFT_LOGICAL_BASE ? ANYTHING : ZEROS;
    case SpvOpShiftRightArithmetic:
        return index == SHIFT_RIGHT_ARITHMETIC_BASE ? SIGNS : ZEROS;
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpShiftRightLogical:
    case SpvOpBitCount:
    case SpvOpIEqual:
    case SpvOpINotEqual:
    case SpvOpULessThan:
    case SpvOpULessThanEqual:
    case SpvOpUGreaterThan:
    case SpvOpUGreaterThanEqual:
    case SpvOpConvertUToF:
    case SpvOpConvertUToPtr:
    case SpvOpSwitch:
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
    case SpvOpCopyMemorySized:
    case SpvOpExpectKHR:
    case SpvOpStore:
        return ZEROS;
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return is_odd(m, inst->type) ? UNKNOWN : ZEROS;
    case SpvOpCompositeInsert:
    case SpvOpCompositeConstruct: /* which may be stored whole */
        return is_aggregate(m, inst->type) ? ZEROS : ANYTHING;
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
    case SpvOpSLessThan:
    case SpvOpSLessThanEqual:
    case SpvOpSGreaterThan:
    case SpvOpSGreaterThanEqual:
    case SpvOpConvertSToF:
        return SIGNS;
    default:
        return is_a(inst, OP_CHAIN) ? SIGNS : only_moves(inst) ? ANYTHING : UNKNOWN;
    }
}

static Id filled(Module *m, Id value, Filling filling)
{
    Id type = type_of(m, value), container = view_as(m, container_type(m, type), value);
    if (filling == SIGNS)
        return sign_extend(m, container, int_width(m, type));
    bool has_zeros = filling == ANYTHING || is_literal(m, value);
    return has_zeros ? container : zero_extend(m, container, int_width(m, type));
}

/* A literal has no bits above its width, and may need one more word. */
static void copy_literal(uint32_t *to, const uint32_t *from, uint32_t width)
{
    for (uint32_t i = 0; i < literal_words(container_width(width)); i++)
        to[i] = 32 * i < width ? from[i] & (uint32_t)low_bits(width - 32 * i) : 0;
}

static bool widen_constant(Module *m, const Inst *inst)
{
    uint32_t width = int_width(m, inst->type);
    if (arg_count(inst) != literal_words(width))
        return false;
    uint32_t *copy = edit_inst(m, inst, CONSTANT_VALUE + literal_words(container_width(width)));
    copy_literal(copy + CONSTANT_VALUE, inst->arg, width);
    return true;
}

static bool widen_switch(Module *m, const Inst *inst)
{
    Id selector = word(inst, SWITCH_SELECTOR);
    uint32_t width = int_width(m, type_of(m, selector)), stride = switch_stride(m, inst);
    uint32_t cases = (word_count(inst) - SWITCH_TARGET) / stride;
    uint32_t new_stride = 1 + literal_words(container_width(width));
    if (!is_odd(m, type_of(m, selector)))
        return false;
    /* Its own instruction, so that the type of the selector says how to read the cases. */
    selector = binary_with(m, SpvOpBitwiseOr, filled(m, selector, ZEROS), 0);
    uint32_t *copy = edit_inst(m, inst, SWITCH_TARGET + cases * new_stride);
    copy[SWITCH_SELECTOR] = selector;
    for (uint32_t i = 0; i < cases; i++) {
        const uint32_t *from = words_of(inst) + SWITCH_TARGET + i * stride;
        uint32_t *to = copy + SWITCH_TARGET + i * new_stride;
        copy_literal(to, from, width);
        to[new_stride - 1] = from[stride - 1];
    }
    return true;
}

static Id convert(Module *m, const Inst *inst)
{
    Id value = inst->arg[0];
    uint32_t from = int_width(m, type_of(m, value)), to = int_width(m, inst->type);
    if (!from || !to || lane_count(m, type_of(m, value)) != lane_count(m, inst->type))
        return 0;
    bool is_signed = op(inst) == SpvOpSConvert;
    value = filled(m, value, to <= from ? ANYTHING : is_signed ? SIGNS : ZEROS);
    return (is_signed ? resize_signed : resize_unsigned)(m, value, container_width(to));
}

/* A variable has the padding too. */
static bool is_whole_access(const Module *m, Id pointer, Id type)
{
    uint32_t width = int_width(m, type);
    bool has_room = container_width(width) - width < 8 || op(def(m, pointer)) == SpvOpVariable;
    return !is_odd(m, type) || (has_room && !is_vector(m, type));
}

static bool replace_with(Module *m, const Inst *inst, Id value)
{
    if (value)
        replace_retyped(m, inst, value);
    return value;
}

static bool fill_operands(Module *m, const Inst *inst)
{
    if (filling_for(m, inst, 0) == UNKNOWN)
        return false;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        Filling filling = filling_for(m, inst, i);
        if (filling != ANYTHING && is_odd(m, type_of(m, word(inst, i))) &&
            word_kind(m, inst, i) == WORD_ID) {
            Id value = filled(m, word(inst, i), filling);
            edit_operands(m, inst)[i] = value;
        }
    }
    return true;
}

static bool widen(Module *m, const Inst *inst)
{
    if (is_a(inst, OP_ARITHMETIC) && has_typed_result(inst) && is_saturated(m, inst))
        return false;
    switch (op(inst)) {
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return widen_constant(m, inst);
    case SpvOpSwitch:
        return widen_switch(m, inst);
    case SpvOpUConvert:
    case SpvOpSConvert:
        return replace_with(m, inst, convert(m, inst));
    case SpvOpBitcast:
        return replace_with(m, inst, emit_packed_bitcast(m, inst));
    case SpvOpLoad:
        return is_whole_access(m, inst->arg[0], inst->type) ||
               replace_with(m, inst, emit_packed_load(m, inst));
    case SpvOpStore:
        if (is_whole_access(m, word(inst, STORE_POINTER), type_of(m, word(inst, STORE_OBJECT))))
            break;
        emit_packed_store(m, inst);
        remove_inst(m, inst);
        return true;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpSNegate:
    case SpvOpShiftLeftLogical: /* NoSignedWrap and NoUnsignedWrap do not hold for the container */
        if (is_odd(m, inst->type))
            transfer_annotations(m, inst->id, MOVE_NAMES, inst->id);
        break;
    case SpvOpVariable: /* whose initializer would not be packed */
        return !is_odd_vector(m, type_of(m, initializer_of(inst)));
    default:
        break;
    }
    return fill_operands(m, inst);
}

/* Pointer arithmetic steps by the size, which is rounded up to a power of two. */
static bool keeps_address(const Module *m, const Chain *chain)
{
    uint32_t width = int_width(m, chain->over), lanes = lane_count(m, chain->over);
    uint64_t size = (uint64_t)container_width(width) * (lanes == 3 ? 4 : lanes);
    return chain->has_element && chain->count == 1 && size < 2 * (uint64_t)width * lanes;
}

static bool moves_vectors_in_memory(Module *m)
{
    bool has_odd_vector = false;
    FOR_EACH_OP (type, m, SpvOpTypeVector)
        has_odd_vector |= is_odd(m, word(type, TYPE_VECTOR_RESULT));
    if (!has_odd_vector)
        return false;
    FOR_EACH_IN_CLASS (inst, m, OP_CHAIN) {
        Chain chain;
        if (read_chain(m, inst, &chain) && is_odd_vector(m, chain.over) &&
            !keeps_address(m, &chain)) {
            report_left(m, inst, "this address depends on how a vector's lanes are packed");
            return true;
        }
    }
    return false;
}

bool widen_integers(Module *m)
{
    static const Retyping to_containers = {SpvOpTypeInt, is_odd, container_type, true, widen};
    return !moves_vectors_in_memory(m) && retype(m, &to_containers);
}
