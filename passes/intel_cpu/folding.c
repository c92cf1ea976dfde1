#include "intel_cpu/folding.h"
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "ir/types.h"

enum { ANY_CONSTANT = SOME_CONSTANT | NEGATIVE | MINUS_ONE | SIGN_BIT_ONLY };

static Facts literal_facts(const Module *m, const Inst *inst)
{
    uint64_t bits = 0;
    literal_bits(m, inst->id, &bits);
    uint32_t width = number_width(m, inst->type);
    uint64_t minus_one = width == 16   ? 0xbc00
                         : width == 32 ? 0xbf800000
                                       : UINT64_C(0xbff0000000000000);
    if (!(bits & sign_bit(width)))
        return SOME_CONSTANT;
    return SOME_CONSTANT | NEGATIVE | (bits == minus_one ? MINUS_ONE : 0) |
           (bits == sign_bit(width) ? SIGN_BIT_ONLY : 0);
}

/* Stops at the first operand that is no constant, which spares most of the module a visit. */
static Facts fold(Flow *flow, const Inst *inst, uint32_t first, bool keeps_sign)
{
    Facts all = 0;
    for (uint32_t i = first; i < MIN(arg_count(inst), first + 3); i++) {
        Facts facts = flow_arg(flow, inst, i);
        if (!facts)
            return 0;
        all |= facts;
    }
    return keeps_sign && !(all & NEGATIVE) ? SOME_CONSTANT : ANY_CONSTANT;
}

static bool may_read_unknown_table(Module *m, const Inst *load)
{
    if (pointer_storage(m, load->arg[0]) != SpvStorageClassUniformConstant)
        return false;
    const Inst *origin = def(m, pointer_origin(m, load->arg[0]));
    if (op(origin) == SpvOpFunctionParameter)
        return !is_kernel(m, function_of(m, origin));
    return !is_a(origin, OP_VARIABLE);
}

static Facts transfer(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    switch (op(inst)) {
    case SpvOpConstant:
    case SpvOpConstantNull:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
        return literal_facts(m, inst);
    case SpvOpSpecConstant:
    case SpvOpSpecConstantOp:
        return ANY_CONSTANT;
    case SpvOpFunctionParameter:
        return has_role(m, function_of(m, inst), UNSEEN_CALLERS) ? ANY_CONSTANT : 0;
    case SpvOpFunction:
        return function_of(m, inst)->entry || built_in_of(m, inst->id) != NO_BUILT_IN
                   ? 0
                   : ANY_CONSTANT;
    case SpvOpLoad:
        return may_read_unknown_table(m, inst) ? ANY_CONSTANT : 0;
    case SpvOpBitcast:
        return flow_arg(flow, inst, 0);
    case SpvOpConvertUToF:
        return flow_arg(flow, inst, 0) & SOME_CONSTANT;
    case SpvOpIAdd:
    case SpvOpIMul:
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFAdd:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpFConvert:
    case SpvOpConvertSToF:
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
    case SpvOpVectorTimesScalar:
        return fold(flow, inst, 0, true);
    case SpvOpExtInst:
        if (opencl_op(m, inst) == OpenCLstd_Fmax && !(flow_arg(flow, inst, 2) & NEGATIVE))
            return fold(flow, inst, 2, true) & SOME_CONSTANT;
        return opencl_op(m, inst) == NOT_OPENCL ? 0 : fold(flow, inst, 2, false);
    case SpvOpSelect: /* what it selects arrives by itself */
        return 0;
    default:
        return is_a(inst, OP_ARITHMETIC) ? fold(flow, inst, 0, false) : 0;
    }
}

Flow folding_flow(Module *m)
{
    return flow_create(m, &m->scratch, transfer, NULL);
}
