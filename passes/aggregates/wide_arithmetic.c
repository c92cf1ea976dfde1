/* Most drivers refuse the instructions with a two-part result. IGC reads them as LLVM's
 * *.with.overflow, merges those into a phi of structs, and crashes on it. */
#include "aggregates/scalarize.h"
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/lower.h"

static Id pair(Module *m, Id type, Id low, Id high)
{
    return insert(m, insert(m, undef(m, type), 0, low), 1, high);
}

static Id one_if(Module *m, Id condition, Id type)
{
    Id one = constant(m, type, 1);
    return choose(m, condition, one, constant(m, type, 0));
}

/* Up to 32 bits IGC turns u_mul_hi back into the overflow intrinsic, so start from the signed
 * product. Read as signed, an operand with its top bit set is 2^n too small, which takes the other
 * operand off the high half. Add that back. */
static Id unsigned_high_half(Module *m, Id a, Id b)
{
    uint32_t width = int_width(m, type_of(m, a));
    if (width > 32)
        return opencl(m, OpenCLstd_UMul_hi, a, b);
    Id high = opencl(m, OpenCLstd_SMul_hi, a, b);
    Id a_sign = binary_with(m, SpvOpShiftRightArithmetic, a, width - 1);
    high = binary(m, SpvOpIAdd, high, binary(m, SpvOpBitwiseAnd, a_sign, b));
    Id b_sign = binary_with(m, SpvOpShiftRightArithmetic, b, width - 1);
    return binary(m, SpvOpIAdd, high, binary(m, SpvOpBitwiseAnd, b_sign, a));
}

/* Long multiplication with digits of 64 bits. No sum overflows. For signed operands it takes away
 * what unsigned_high_half() adds. */
static Id high_half_of_128(Module *m, Id a, Id b, bool is_signed)
{
    Id a_low = binary_with(m, SpvOpBitwiseAnd, a, UINT64_MAX);
    Id b_low = binary_with(m, SpvOpBitwiseAnd, b, UINT64_MAX);
    Id a_high = binary_with(m, SpvOpShiftRightLogical, a, 64);
    Id b_high = binary_with(m, SpvOpShiftRightLogical, b, 64);
    Id sum = binary_with(m, SpvOpShiftRightLogical, binary(m, SpvOpIMul, a_low, b_low), 64);
    sum = binary(m, SpvOpIAdd, sum, binary(m, SpvOpIMul, a_high, b_low));
    Id high = binary_with(m, SpvOpShiftRightLogical, sum, 64);
    sum = binary_with(m, SpvOpBitwiseAnd, sum, UINT64_MAX);
    sum = binary(m, SpvOpIAdd, sum, binary(m, SpvOpIMul, a_low, b_high));
    high = binary(m, SpvOpIAdd, high, binary_with(m, SpvOpShiftRightLogical, sum, 64));
    high = binary(m, SpvOpIAdd, high, binary(m, SpvOpIMul, a_high, b_high));
    for (int i = 0; is_signed && i < 2; i++) {
        Id sign = binary_with(m, SpvOpShiftRightArithmetic, i ? b : a, 127);
        high = binary(m, SpvOpISub, high, binary(m, SpvOpBitwiseAnd, sign, i ? a : b));
    }
    return high;
}

/* OpenCL has mul_hi only for its own widths. Any other product is taken in 64 bits, or 128. */
static Id high_half(Module *m, Id a, Id b, bool is_signed)
{
    Id type = type_of(m, a);
    if (is_opencl_number(m, type))
        return is_signed ? opencl(m, OpenCLstd_SMul_hi, a, b) : unsigned_high_half(m, a, b);
    uint32_t width = int_width(m, type), wider = width < 64 ? 64 : 128;
    if (width == 128)
        return high_half_of_128(m, a, b, is_signed);
    a = is_signed ? resize_signed(m, a, wider) : resize_unsigned(m, a, wider);
    b = is_signed ? resize_signed(m, b, wider) : resize_unsigned(m, b, wider);
    Id high = binary_with(m, SpvOpShiftRightLogical, binary(m, SpvOpIMul, a, b), width);
    if (2 * width > wider) {
        Id top =
            binary_with(m, SpvOpShiftLeftLogical, high_half(m, a, b, is_signed), wider - width);
        high = binary(m, SpvOpBitwiseOr, high, top);
    }
    return resize_unsigned(m, high, width);
}

static const char no_high_half[] = "OpenCL has no mul_hi that is wide enough for this type";

static bool can_expand(const Module *m, const Inst *inst)
{
    Id type = member_type(m, inst->type, 0);
    return op(inst) == SpvOpIAddCarry || op(inst) == SpvOpISubBorrow || is_opencl_number(m, type) ||
           (int_width(m, type) <= 128 && !is_opencl_number(m, lane_type(m, type)));
}

static Id expand(Module *m, const Inst *inst)
{
    Id a = inst->arg[0], b = inst->arg[1], type = type_of(m, a);
    if (!int_width(m, type) || member_count(m, inst->type) != 2)
        malformed(m, inst, "does not take integers and give a pair of them");

    if (!can_expand(m, inst))
        return decline(m, inst, no_high_half);

    Id low, high;
    if (op(inst) == SpvOpIAddCarry) {
        low = binary(m, SpvOpIAdd, a, b);
        high = one_if(m, compare(m, SpvOpULessThan, low, a), type);
    } else if (op(inst) == SpvOpISubBorrow) {
        low = binary(m, SpvOpISub, a, b);
        high = one_if(m, compare(m, SpvOpULessThan, a, b), type);
    } else {
        low = binary(m, SpvOpIMul, a, b);
        high = high_half(m, a, b, op(inst) == SpvOpSMulExtended);
    }
    /* A wrap decoration would not suit an insert. */
    transfer_annotations(m, inst->id, MOVE_NAMES, inst->id);
    return pair(m, inst->type, low, high);
}

/* llvm-spirv writes llvm.umul.with.overflow as a call to a helper. Drivers go by its name and
 * restore the intrinsic, so the intrinsic's meaning is the one to keep. */
static bool is_overflow_helper_call(Module *m, const Inst *call)
{
    return op(def(m, call->type)) == SpvOpTypeStruct && member_count(m, call->type) == 2 &&
           arg_count(call) == 3 && is_bool(m, member_type(m, call->type, 1)) &&
           int_width(m, type_of(m, call->arg[1])) &&
           member_type(m, call->type, 0) == type_of(m, call->arg[1]) &&
           starts_with(name_of(m, call->arg[0]), "spirv.llvm_umul_with_overflow_");
}

static Id expand_helper_call(Module *m, const Inst *call)
{
    if (!is_overflow_helper_call(m, call))
        return 0;
    if (!can_expand(m, call))
        return decline(m, call, no_high_half);
    Id a = call->arg[1], b = call->arg[2];
    Id low = binary(m, SpvOpIMul, a, b);
    Id high = high_half(m, a, b, false);
    return pair(m, call->type, low,
                compare(m, SpvOpINotEqual, high, null_constant(m, type_of(m, a))));
}

static void expand_and_note(Module *m, const Inst *inst, Lowering *expansion, IdMap *functions)
{
    lower_one(m, inst, expansion);
    if (id_get(&edits(m)->is_replaced, inst->id))
        id_set(functions, function_of(m, inst)->begin->id, true);
}

static void expand_wide_arithmetic(Module *m)
{
    if (!has_op(m, SpvOpTypeStruct))
        return;
    IdMap functions = id_map(m, &m->scratch);
    FOR_EACH_IN_CLASS (inst, m, OP_WIDE_ARITHMETIC)
        expand_and_note(m, inst, expand, &functions);
    FOR_EACH_OP (call, m, SpvOpFunctionCall)
        expand_and_note(m, call, expand_helper_call, &functions);

    /* Now split the pairs, and the phis of them. */
    commit(m);
    scalarize_bodies(m, &functions);
}

const Rule wide_arithmetic_rule = {
    NAMED("wide-arithmetic"),
    .run = expand_wide_arithmetic,
    .summary = "expand carries, borrows and extended products",
    .explanation =
        "Most drivers refuse OpIAddCarry, OpISubBorrow, OpUMulExtended and OpSMulExtended. IGC "
        "merges their results into a phi of structs and then uses freed memory. Each becomes plain "
        "arithmetic, as does llvm-spirv's overflow helper, and phis of their results are split.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`Symbols not found` or `Cannot find symbol`, with `__spirv_UMulExtended` or "
               "`__spirv_IAddCarry`; or IGC crashes on an overflow check",
    .advice = "multiply integers of 8, 16, 32 or 64 bits",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by or crashes IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 refuse overflow helpers of an odd width"},
};
