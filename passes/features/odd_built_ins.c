/* LLVM writes min, max, abs and the like as OpenCL.std at any width, and drivers' libraries have
 * four widths. These formulas keep the type, and call a library only for 64 bits. */
#include "features/formulas.h"
#include "features/masks.h"
#include "rule.h"

static bool is_odd(const Module *m, Id type)
{
    uint32_t width = int_width(m, type);
    return width && width <= 128 && !is_opencl_number(m, lane_type(m, type));
}

static Id low_word(Module *m, Id value)
{
    return resize_unsigned(m, value, 64);
}

/* The highest 64 bits, with zeros below a narrower value. */
static Id top_word(Module *m, Id value)
{
    uint32_t width = width_of(m, value);
    return width > 64 ? low_word(m, shift_right(m, value, width - 64))
                      : shift_left(m, low_word(m, value), 64 - width);
}

/* `near` is the word at the end that is counted from, and `far` the one at the other end. */
static Id count_zeros(Module *m, uint32_t instruction, Id near, Id far, uint32_t width)
{
    Id count = opencl_unary(m, instruction, near), beyond = like(m, near, width);
    if (width > 64)
        beyond = binary_with(m, SpvOpIAdd, opencl_unary(m, instruction, far), width - 64);
    return resize_unsigned(m, choose(m, compare_with(m, SpvOpIEqual, near, 0), beyond, count),
                           width);
}

static Id pick(Module *m, uint32_t comparison, Id a, Id b)
{
    return choose(m, compare(m, comparison, a, b), a, b);
}

static Id difference(Module *m, uint32_t less, Id a, Id b)
{
    Id up = binary(m, SpvOpISub, b, a), down = binary(m, SpvOpISub, a, b);
    return choose(m, compare(m, less, a, b), up, down);
}

/* It wrapped if the result's sign is not that of `a`, though `b` has that sign in a sum, or the
 * other in a difference. */
static Id saturate_signed(Module *m, uint32_t opcode, Id a, Id b)
{
    uint32_t top = width_of(m, a) - 1;
    Id result = binary(m, opcode, a, b), least = shift_left(m, like(m, a, 1), top);
    Id limit = binary(m, SpvOpBitwiseXor, shift_right_signed(m, result, top), least);
    Id turned = binary(m, SpvOpBitwiseXor, a, result);
    Id pushed = binary(m, SpvOpBitwiseXor, b, opcode == SpvOpIAdd ? result : a);
    Id wrapped = compare_with(m, SpvOpSLessThan, binary(m, SpvOpBitwiseAnd, turned, pushed), 0);
    return choose(m, wrapped, limit, result);
}

static Id rotate(Module *m, Id value, Id amount)
{
    uint32_t width = width_of(m, value);
    if (width == 1)
        return value;
    amount = binary_with(m, SpvOpUMod, amount, width);
    Id rest = binary(m, SpvOpISub, like(m, value, width - 1), amount);
    Id down = binary(m, SpvOpShiftRightLogical, shift_right(m, value, 1), rest);
    return binary(m, SpvOpBitwiseOr, binary(m, SpvOpShiftLeftLogical, value, amount), down);
}

static Id expand_unary(Module *m, int instruction, Id a)
{
    switch (instruction) {
    case OpenCLstd_UAbs:
        return a;
    case OpenCLstd_SAbs:
        return difference(m, SpvOpSLessThan, a, like(m, a, 0));
    case OpenCLstd_Popcount:
        return unary(m, SpvOpBitCount, a);
    case OpenCLstd_Clz:
    case OpenCLstd_Ctz: {
        Id low = low_word(m, a), top = top_word(m, a);
        return instruction == OpenCLstd_Clz
                   ? count_zeros(m, OpenCLstd_Clz, top, low, width_of(m, a))
                   : count_zeros(m, OpenCLstd_Ctz, low, top, width_of(m, a));
    }
    default:
        return 0;
    }
}

static Id expand_binary(Module *m, int instruction, Id a, Id b)
{
    switch (instruction) {
    case OpenCLstd_SMin:
        return pick(m, SpvOpSLessThan, a, b);
    case OpenCLstd_UMin:
        return pick(m, SpvOpULessThan, a, b);
    case OpenCLstd_SMax:
        return pick(m, SpvOpSGreaterThan, a, b);
    case OpenCLstd_UMax:
        return pick(m, SpvOpUGreaterThan, a, b);
    case OpenCLstd_SAbs_diff:
        return difference(m, SpvOpSLessThan, a, b);
    case OpenCLstd_UAbs_diff:
        return difference(m, SpvOpULessThan, a, b);
    case OpenCLstd_UAdd_sat:
        return binary(m, SpvOpIAdd, a, pick(m, SpvOpULessThan, b, unary(m, SpvOpNot, a)));
    case OpenCLstd_USub_sat:
        return binary(m, SpvOpISub, a, pick(m, SpvOpULessThan, a, b));
    case OpenCLstd_SAdd_sat:
        return saturate_signed(m, SpvOpIAdd, a, b);
    case OpenCLstd_SSub_sat:
        return saturate_signed(m, SpvOpISub, a, b);
    case OpenCLstd_Rotate:
        return rotate(m, a, b);
    default:
        return 0;
    }
}

static Id expand_ternary(Module *m, int instruction, Id a, Id b, Id c)
{
    switch (instruction) {
    case OpenCLstd_SClamp:
        return pick(m, SpvOpSLessThan, pick(m, SpvOpSGreaterThan, a, b), c);
    case OpenCLstd_UClamp:
        return pick(m, SpvOpULessThan, pick(m, SpvOpUGreaterThan, a, b), c);
    default:
        return 0;
    }
}

static Id lower_built_in(Module *m, const Inst *inst)
{
    int instruction = opencl_op(m, inst);
    if (instruction == NOT_OPENCL || !is_odd(m, inst->type))
        return 0;
    const Id *operands = inst->arg + 2;
    uint32_t count = arg_count(inst) - 2;
    for (uint32_t i = 0; i < count; i++)
        count = type_of(m, operands[i]) == inst->type ? count : 0;
    Id value = count == 1   ? expand_unary(m, instruction, operands[0])
               : count == 2 ? expand_binary(m, instruction, operands[0], operands[1])
               : count == 3 ? expand_ternary(m, instruction, operands[0], operands[1], operands[2])
                            : 0;
    if (!value)
        return decline(m, inst, "there is no formula for this built-in function at an odd width");
    transfer_annotations(m, inst->id, MOVE_NAMES, inst->id);
    return value;
}

static Id lower_reverse(Module *m, const Inst *inst)
{
    Id value = inst->arg[0];
    if (!is_odd(m, inst->type) || type_of(m, value) != inst->type)
        return 0;
    uint32_t width = width_of(m, value);
    Id low = resize_unsigned(m, unary(m, SpvOpBitReverse, top_word(m, value)), width);
    if (width < 64)
        return low;
    /* Where the two words overlap, they agree. */
    Id top = resize_unsigned(m, unary(m, SpvOpBitReverse, low_word(m, value)), width);
    return binary(m, SpvOpBitwiseOr, low, shift_left(m, top, width - 64));
}

static Id lower_field(Module *m, const Inst *inst)
{
    return is_odd(m, inst->type) ? expand_bit_field(m, inst) : 0;
}

static Id lower_mask(Module *m, const Inst *cast)
{
    bool has_odd = is_odd(m, cast->type) || is_odd(m, type_of(m, cast->arg[0]));
    return has_odd ? expand_mask_cast(m, cast) : 0;
}

static void lower_odd_built_ins(Module *m)
{
    bool has_odd = false;
    FOR_EACH_OP (type, m, SpvOpTypeInt)
        has_odd |= is_odd(m, word(type, TYPE_INT_RESULT));
    if (!has_odd)
        return;
    lower_each(m, SpvOpExtInst, lower_built_in);
    lower_each(m, SpvOpBitcast, lower_mask);
    lower_each(m, SpvOpBitReverse, lower_reverse);
    lower_each(m, SpvOpBitFieldInsert, lower_field);
    lower_each(m, SpvOpBitFieldSExtract, lower_field);
    lower_each(m, SpvOpBitFieldUExtract, lower_field);
}

const Rule odd_built_ins_rule = {
    NAMED_FEATURE("odd-built-ins"),
    .run = lower_odd_built_ins,
    .summary = "expand built-in functions on integers of odd widths",
    .explanation = "Drivers have min, max, abs, clz and the other integer functions for 8, 16, 32 "
                   "and 64 bits only. At any other width each becomes plain arithmetic.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "clz, min or max of a `_BitInt` gives the result for 32 bits",
    .advice = "convert to 32 or 64 bits first",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2023.2 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "crashes IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "wrong results on 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 refuse the width itself"},
};
