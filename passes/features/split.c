#include "features/split.h"
#include "analysis/calls.h"
#include "features/formulas.h"
#include "features/pairs.h"
#include "features/retype.h"
#include "ir/operands.h"

static bool is_wide(const Module *m, Id type)
{
    return int_width(m, type) == 128;
}

static Id array_of(Module *m, Id element, uint32_t length)
{
    return declare_global(m, SpvOpTypeArray, 0,
                          WORDS(element, constant(m, int_type(m, 32), length)));
}

static Id split_type(Module *m, Id type)
{
    if (!is_wide(m, type))
        return type;
    Id pair = array_of(m, int_type(m, 64), 2);
    return is_vector(m, type) ? array_of(m, pair, lane_count(m, type)) : pair;
}

static Id split_value(Module *m, Id value)
{
    return view_as(m, split_type(m, type_of(m, value)), value);
}

/* One lane of any operand. A scalar serves for each. */
static Id lane(Module *m, Id value, uint32_t index)
{
    Id split = split_value(m, value);
    return is_vector(m, type_of(m, value)) ? extract(m, split, index) : split;
}

static Pair unpack(Module *m, Id array)
{
    Id low = extract(m, array, 0);
    return (Pair){low, extract(m, array, 1)};
}

static Id pack(Module *m, Pair pair)
{
    Id array = null_constant(m, array_of(m, int_type(m, 64), 2));
    return insert(m, insert(m, array, 0, pair.low), 1, pair.high);
}

static Pair operand(Module *m, const Inst *inst, uint32_t position, uint32_t index)
{
    Id value = inst->arg[position];
    if (!is_wide(m, type_of(m, value)))
        malformed(m, inst, "has an operand of another width");
    return unpack(m, lane(m, value, index));
}

/* The low 64 bits of an amount or an index. A constant stays one. */
static Id low_word(Module *m, const Inst *user, Id value, uint32_t index)
{
    const Inst *inst = def(m, value);
    if (!int_width(m, type_of(m, value)))
        malformed(m, user, "has an operand that is not an integer");
    if (op(inst) == SpvOpConstantComposite && index < arg_count(inst))
        inst = def(m, inst->arg[index]);
    if (op(inst) == SpvOpConstant)
        return constant(m, int_type(m, 64), pair_key(optional_word(inst, 4), inst->arg[0]));
    Id scalar = lane(m, value, index);
    return is_wide(m, type_of(m, value)) ? extract(m, scalar, 0) : resize_unsigned(m, scalar, 64);
}

/* A word or a pair of them, as a lane of the result. */
static Id resized(Module *m, const Inst *inst, Id word, bool is_signed)
{
    if (!int_width(m, inst->type) || !int_width(m, type_of(m, word)))
        return 0;
    return is_wide(m, inst->type) ? pack(m, pair_extend(m, word, is_signed))
                                  : resize_unsigned(m, word, int_width(m, inst->type));
}

static Id convert_lane(Module *m, const Inst *inst, uint32_t i)
{
    Id from = inst->arg[0], type = lane_type(m, inst->type);
    if (is_saturated(m, inst) || rounding_mode(m, inst, UINT32_MAX) != UINT32_MAX)
        return 0;
    switch (op(inst)) {
    case SpvOpUConvert:
    case SpvOpSConvert:
        from = is_wide(m, type_of(m, from)) ? low_word(m, inst, from, i) : lane(m, from, i);
        return resized(m, inst, from, op(inst) == SpvOpSConvert);
    case SpvOpConvertPtrToU:
        return resized(m, inst, EMIT(m, op(inst), int_type(m, 64), lane(m, from, i)), false);
    case SpvOpConvertUToPtr:
        return EMIT(m, op(inst), type, low_word(m, inst, from, i));
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
        return float_width(m, type_of(m, from)) ? pack(m, pair_from_float(m, lane(m, from, i))) : 0;
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
        return pair_to_float(m, type, operand(m, inst, 0, i), op(inst) == SpvOpConvertSToF);
    default:
        return 0;
    }
}

/* Lane `i` of a shuffle of two vectors. */
static Id shuffled_lane(Module *m, const Inst *inst, uint32_t i)
{
    uint32_t index = optional_word(inst, VECTOR_SHUFFLE_COMPONENTS + i);
    uint32_t first = lane_count(m, type_of(m, inst->arg[0]));
    index = index == UINT32_MAX ? 0 : index;
    return index < first ? lane(m, inst->arg[0], index) : lane(m, inst->arg[1], index - first);
}

static Pair pick_if_index(Module *m, const Inst *inst, uint32_t i, Pair picked, Pair other)
{
    Id index = low_word(m, inst, inst->arg[arg_count(inst) - 1], 0);
    return pair_choose(m, compare_with(m, SpvOpIEqual, index, i), picked, other);
}

static Id bit_count(Module *m, const Inst *inst, uint32_t i)
{
    if (!is_wide(m, type_of(m, inst->arg[0])))
        return resized(m, inst, unary(m, SpvOpBitCount, lane(m, inst->arg[0], i)), false);
    Pair a = operand(m, inst, 0, i);
    Id low = unary(m, SpvOpBitCount, a.low);
    return resized(m, inst, binary(m, SpvOpIAdd, low, unary(m, SpvOpBitCount, a.high)), false);
}

/* Returns 0 for what it has no formula for. */
static Id compute_lane(Module *m, const Inst *inst, uint32_t i)
{
    uint32_t opcode = op(inst);
    Pair a, b;
    switch (opcode) {
    case SpvOpSNegate:
    case SpvOpNot:
        a = pair_extend(m, constant(m, int_type(m, 64), opcode == SpvOpNot ? UINT64_MAX : 0), true);
        pair_binary(m, opcode == SpvOpNot ? SpvOpBitwiseXor : SpvOpISub, a, operand(m, inst, 0, i),
                    &b);
        return pack(m, b);
    case SpvOpBitCount:
        return bit_count(m, inst, i);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        a = operand(m, inst, 0, i);
        return pack(m, pair_shift(m, opcode, a, low_word(m, inst, inst->arg[1], i)));
    case SpvOpSelect:
        a = operand(m, inst, 1, i);
        b = operand(m, inst, 2, i);
        return pack(m, pair_choose(m, lane(m, inst->arg[0], i), a, b));
    case SpvOpExpectKHR:
        return lane(m, inst->arg[0], i);
    case SpvOpVectorShuffle:
        return shuffled_lane(m, inst, i);
    case SpvOpVectorInsertDynamic:
        a = operand(m, inst, 1, i);
        return pack(m, pick_if_index(m, inst, i, a, operand(m, inst, 0, i)));
    case SpvOpVectorExtractDynamic:
        a = operand(m, inst, 0, 0);
        for (i = 1; i < lane_count(m, type_of(m, inst->arg[0])); i++)
            a = pick_if_index(m, inst, i, operand(m, inst, 0, i), a);
        return pack(m, a);
    default:
        break;
    }
    if (arg_count(inst) == 1)
        return convert_lane(m, inst, i);
    if (arg_count(inst) != 2 || !is_a(inst, OP_ARITHMETIC))
        return 0;
    a = operand(m, inst, 0, i);
    b = operand(m, inst, 1, i);
    if (is_a(inst, OP_INT_COMPARISON))
        return pair_compare(m, opcode, a, b);
    return pair_binary(m, opcode, a, b, &a) ? pack(m, a) : 0;
}

static Id compute(Module *m, const Inst *inst)
{
    if (!is_vector(m, inst->type))
        return compute_lane(m, inst, 0);
    Id whole = null_constant(m, split_type(m, inst->type));
    for (uint32_t i = 0; i < MIN(lane_count(m, inst->type), MAX_LANES); i++) {
        Id part = compute_lane(m, inst, i);
        if (!part)
            return 0;
        whole = insert(m, whole, i, part);
    }
    return whole;
}

/* Through a vector of words. */
static Id split_bitcast(Module *m, const Inst *inst)
{
    Id value = inst->arg[0], from = type_of(m, value), lanes[MAX_LANES];
    uint32_t count = lane_count(m, is_wide(m, from) ? from : inst->type);
    if (is_wide(m, from) && is_wide(m, inst->type))
        return split_value(m, value);
    if (count == 3 || count > MAX_LANES / 2)
        return 0;
    Id words = vector_type(m, int_type(m, 64), 2 * count);
    if (is_wide(m, from)) {
        for (uint32_t i = 0; i < 2 * count; i++)
            lanes[i] = extract(m, lane(m, value, i / 2), i % 2);
        return bitcast(m, inst->type, from_lanes(m, words, lanes));
    }
    value = bitcast(m, words, value);
    Id whole = null_constant(m, split_type(m, inst->type));
    for (uint32_t i = 0; i < count; i++) {
        Id low = extract(m, value, 2 * i),
           part = pack(m, (Pair){low, extract(m, value, 2 * i + 1)});
        whole = is_vector(m, inst->type) ? insert(m, whole, i, part) : part;
    }
    return whole;
}

static Pair read_literal(Module *m, const uint32_t *words)
{
    Id low = constant(m, int_type(m, 64), pair_key(words[1], words[0]));
    return (Pair){low, like(m, low, pair_key(words[3], words[2]))};
}

static bool split_constant(Module *m, const Inst *inst)
{
    if (arg_count(inst) != 4)
        return false;
    Pair value = read_literal(m, inst->arg);
    EMIT_AS(m, inst->id, SpvOpConstantComposite, inst->type, value.low, value.high);
    remove_inst(m, inst);
    return true;
}

/* It switches on the number of the case that matches. */
static bool split_switch(Module *m, const Inst *inst)
{
    enum { STRIDE = 5 };
    if (!is_wide(m, type_of(m, word(inst, SWITCH_SELECTOR))))
        return false;
    Pair selector = unpack(m, lane(m, word(inst, SWITCH_SELECTOR), 0));
    uint32_t cases = (word_count(inst) - SWITCH_TARGET) / STRIDE;
    uint32_t *copy = edit_inst(m, inst, SWITCH_TARGET + 2 * cases);
    Id number = constant(m, int_type(m, 32), cases);
    for (uint32_t i = 0; i < cases; i++) {
        const uint32_t *from = words_of(inst) + SWITCH_TARGET + i * STRIDE;
        Id matches = pair_compare(m, SpvOpIEqual, selector, read_literal(m, from));
        number = choose(m, matches, like(m, number, i), number);
        copy[SWITCH_TARGET + 2 * i] = i;
        copy[SWITCH_TARGET + 2 * i + 1] = from[STRIDE - 1];
    }
    copy[SWITCH_SELECTOR] = number;
    return true;
}

static bool narrow_indices(Module *m, const Inst *chain)
{
    for (uint32_t i = first_operand(chain); i < word_count(chain); i++) {
        if (is_wide(m, type_of(m, word(chain, i)))) {
            Id index = low_word(m, chain, word(chain, i), 0);
            edit_operands(m, chain)[i] = index;
        }
    }
    return true;
}

/* Whether it is as right on the arrays. */
static bool stays(Module *m, const Inst *inst)
{
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        Id id = word(inst, i);
        if (op(inst) == SpvOpTypeArray && is_wide(m, type_of(m, id)))
            return false;
        if (op(inst) == SpvOpCompositeConstruct && is_vector(m, inst->type) &&
            is_vector(m, type_of(m, id)))
            return false;
    }
    if (op(inst) == SpvOpFunctionParameter)
        return !is_kernel(m, function_of(m, inst));
    return op(inst) != SpvOpSpecConstant;
}

static bool split(Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpConstant:
        return split_constant(m, inst);
    case SpvOpSwitch:
        return split_switch(m, inst);
    case SpvOpSelect:
    case SpvOpVectorShuffle:
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        if (!is_wide(m, inst->type))
            return op(inst) != SpvOpVectorShuffle && narrow_indices(m, inst);
        break;
    default:
        if (only_moves(inst))
            return stays(m, inst);
        if (is_a(inst, OP_CHAIN))
            return narrow_indices(m, inst);
    }
    if (!has_typed_result(inst) || !arg_count(inst))
        return false;
    Id value = op(inst) == SpvOpBitcast ? split_bitcast(m, inst) : compute(m, inst);
    if (value) {
        transfer_annotations(m, inst->id, MOVE_NAMES, inst->id);
        replace_retyped(m, inst, value);
    }
    return value;
}

bool split_integers(Module *m)
{
    static const Retyping to_pairs = {SpvOpTypeInt, is_wide, split_type, true, split};
    return retype(m, &to_pairs);
}
