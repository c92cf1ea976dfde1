/* A float has over twice the digits of either small type, so a sum, product, quotient or root that
 * is rounded to float first still rounds to the right small number. */
#include "features/promotion.h"
#include "features/retype.h"
#include "features/small_floats.h"
#include "ir/operands.h"

enum { SIGN = 0x8000, MAGNITUDE = 0x7fff };

static bool is_small(const Module *m, Id type)
{
    return (is_half(m, type) || is_bfloat16(m, type)) && lane_count(m, type) - 1 < MAX_LANES;
}

typedef struct Format {
    uint16_t least_normal, one, infinity;
} Format;

static Format format_of(const Module *m, Id type)
{
    return is_half(m, type) ? (Format){0x400, 0x3c00, 0x7c00} : (Format){0x80, 0x3f80, 0x7f80};
}

static uint32_t quiet_nan(Format format)
{
    return format.infinity | format.least_normal / 2U;
}

static Id rounded(Module *m, const Inst *inst, Id value)
{
    return narrow_from_float(m, inst->type, value, SpvFPRoundingModeRTE);
}

/* The operands, with `convert` applied to each small one. */
static Id *converted_operands(Module *m, const Inst *inst, Id (*convert)(Module *, Id))
{
    Id *args = NEW(&m->scratch, Id, arg_count(inst));
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        bool is_id = word_kind(m, inst, 3 + i) == WORD_ID;
        args[i] = is_id && is_small(m, type_of(m, inst->arg[i])) ? convert(m, inst->arg[i])
                                                                 : inst->arg[i];
    }
    return args;
}

static Id emit_in_float(Module *m, const Inst *inst, const Id *args)
{
    Id type = shaped_like(m, inst->type, float_type(m, 32));
    return rounded(m, inst, emit_words(m, op(inst), type, args, arg_count(inst)));
}

/* For what only moves bits. */
static Id on_bits(Module *m, const Inst *inst)
{
    Id *args = converted_operands(m, inst, bits_of), lane = int_type(m, 16);
    for (uint32_t i = 2; i < arg_count(inst); i++) {
        if (word_kind(m, inst, 3 + i) == WORD_ID && is_pointer(m, type_of(m, args[i])))
            args[i] = cast_pointer(m, args[i], lane);
    }
    Id type = is_small(m, inst->type) ? shaped_like(m, inst->type, lane) : inst->type;
    return bitcast(m, inst->type, emit_words(m, op(inst), type, args, arg_count(inst)));
}

static Id with_sign(Module *m, Id magnitude, Id sign)
{
    sign = binary_with(m, SpvOpBitwiseAnd, sign, SIGN);
    return binary(m, SpvOpBitwiseOr, binary_with(m, SpvOpBitwiseAnd, magnitude, MAGNITUDE), sign);
}

/* Neighbours have neighbouring bits, apart from the step across zero. */
static Id next_after(Module *m, Id from, Id towards)
{
    Id x = widen_to_float(m, from), y = widen_to_float(m, towards);
    Id bits = bits_of(m, from), goal = bits_of(m, towards);
    Id up = binary_with(m, SpvOpBitwiseOr, shift_right_signed(m, bits, 15), 1);
    Id down = unary(m, SpvOpSNegate, up);
    Id next = binary(m, SpvOpIAdd, bits, choose(m, compare(m, SpvOpFOrdLessThan, x, y), up, down));
    next = choose(m, compare_with(m, SpvOpFOrdEqual, x, 0), with_sign(m, like(m, bits, 1), goal),
                  next);
    next = choose(m, compare(m, SpvOpFOrdEqual, x, y), goal, next);
    Id nan = like(m, bits, quiet_nan(format_of(m, type_of(m, from))));
    return choose(m, compare(m, SpvOpUnordered, x, y), nan, next);
}

/* fract, modf and sincos store a second result. */
static Id with_second_result(Module *m, const Inst *inst)
{
    Id *args = converted_operands(m, inst, widen_to_float), type = type_of(m, args[2]);
    args[3] = local_variable(m, function_of(m, inst), type);
    Id first = emit_in_float(m, inst, args);
    EMIT_STATEMENT(m, SpvOpStore, inst->arg[3],
                   rounded(m, inst, EMIT(m, SpvOpLoad, type, args[3])));
    if (opencl_op(m, inst) != OpenCLstd_Fract)
        return first;
    Id bits = bits_of(m, first);
    uint32_t one = format_of(m, inst->type).one;
    bits = choose(m, compare_with(m, SpvOpIEqual, bits, one), like(m, bits, one - 1), bits);
    return bitcast(m, inst->type, bits);
}

static Id fused(Module *m, const Inst *inst, const Id *operands)
{
    Id a = widen_to_float(m, operands[0]), b = widen_to_float(m, operands[1]);
    return rounded(m, inst, fma_to_odd(m, a, b, widen_to_float(m, operands[2])));
}

/* Whether the operands from arg[first] on start with `count` of the result's type. */
static bool takes_own_type(const Module *m, const Inst *inst, uint32_t first, uint32_t count)
{
    bool is_own = is_small(m, inst->type) && arg_count(inst) >= first + count;
    for (uint32_t i = 0; is_own && i < count; i++)
        is_own = type_of(m, inst->arg[first + i]) == inst->type;
    return is_own;
}

/* What float would get wrong. Returns 0 for the rest. */
static Id special_built_in(Module *m, const Inst *inst)
{
    const Id *operands = inst->arg + 2;
    switch (opencl_op(m, inst)) {
    case OpenCLstd_Select:
    case OpenCLstd_Bitselect:
    case OpenCLstd_Shuffle:
    case OpenCLstd_Shuffle2:
    case OpenCLstd_Vloadn:
    case OpenCLstd_Vstoren:
        return on_bits(m, inst);
    case OpenCLstd_Fabs:
        if (!takes_own_type(m, inst, 2, 1))
            return 0;
        return bitcast(m, inst->type, zero_extend(m, bits_of(m, operands[0]), 15));
    case OpenCLstd_Copysign: {
        if (!takes_own_type(m, inst, 2, 2))
            return 0;
        Id magnitude = bits_of(m, operands[0]);
        return bitcast(m, inst->type, with_sign(m, magnitude, bits_of(m, operands[1])));
    }
    case OpenCLstd_Nan:
        if (!is_small(m, inst->type))
            return 0;
        return constant(m, inst->type, quiet_nan(format_of(m, inst->type)));
    case OpenCLstd_Nextafter:
        if (!takes_own_type(m, inst, 2, 2))
            return 0;
        return bitcast(m, inst->type, next_after(m, operands[0], operands[1]));
    case OpenCLstd_Fma:
        return takes_own_type(m, inst, 2, 3) ? fused(m, inst, operands) : 0;
    case OpenCLstd_Fract:
    case OpenCLstd_Modf:
    case OpenCLstd_Sincos:
        return takes_own_type(m, inst, 2, 1) && arg_count(inst) == 4 ? with_second_result(m, inst)
                                                                     : 0;
    default:
        return 0;
    }
}

static Id convert(Module *m, const Inst *inst)
{
    Id value = inst->arg[0];
    if (is_small(m, type_of(m, value)))
        value = widen_to_float(m, value);
    if (!is_small(m, inst->type))
        return inst->type == type_of(m, value) ? value : EMIT(m, SpvOpFConvert, inst->type, value);
    return narrow_number(m, inst->type, value, op(inst) == SpvOpConvertSToF,
                         rounding_mode(m, inst, SpvFPRoundingModeRTE));
}

static Id is_normal(Module *m, Id value)
{
    Format format = format_of(m, type_of(m, value));
    Id above =
        binary_with(m, SpvOpISub, zero_extend(m, bits_of(m, value), 15), format.least_normal);
    return compare_with(m, SpvOpULessThan, above, format.infinity - format.least_normal);
}

static Id special_case(Module *m, const Inst *inst)
{
    Id first = type_of(m, inst->arg[0]);
    switch (op(inst)) {
    case SpvOpExtInst:
        return special_built_in(m, inst);
    case OP_FMA:
        return takes_own_type(m, inst, 0, 3) ? fused(m, inst, inst->arg) : 0;
    case SpvOpFNegate:
        if (!takes_own_type(m, inst, 0, 1))
            return 0;
        return bitcast(m, first, binary_with(m, SpvOpBitwiseXor, bits_of(m, inst->arg[0]), SIGN));
    case SpvOpIsNormal:
        return is_small(m, first) ? is_normal(m, inst->arg[0]) : 0;
    case SpvOpFConvert:
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
        if (!width_of(m, inst->arg[0]) || lane_count(m, first) != lane_count(m, inst->type))
            malformed(m, inst, "does not convert numbers lane by lane");
        return convert(m, inst);
    default:
        return 0;
    }
}

static bool can_promote(const Module *m, const Inst *inst)
{
    if (!has_typed_result(inst) || !arg_count(inst) || op(inst) == SpvOpBitcast)
        return false;
    if (op(inst) == SpvOpExtInst)
        return opencl_op(m, inst) != NOT_OPENCL && opencl_op(m, inst) != OpenCLstd_Printf;
    return op(inst) == OP_FMA ||
           (op(inst) < VENDOR_OPS && is_a(inst, OP_ARITHMETIC | OP_SYNCHRONISING));
}

bool promote(Module *m, const Inst *inst)
{
    if (!can_promote(m, inst))
        return false;
    function_of(m, inst);
    Id value = special_case(m, inst);
    if (!value) {
        const Id *args = converted_operands(m, inst, widen_to_float);
        if (!is_small(m, inst->type)) {
            set_args(m, inst, args, arg_count(inst));
            return true;
        }
        value = emit_in_float(m, inst, args);
    }
    /* A rounding mode or fast math would not suit the instruction that now has the id. */
    transfer_annotations(m, inst->id, MOVE_NAMES, inst->id);
    replace_inst(m, inst, value);
    return true;
}

bool declares_half(const Module *m)
{
    FOR_EACH_OP (type, m, SpvOpTypeFloat) {
        if (is_half(m, word(type, TYPE_FLOAT_RESULT)))
            return true;
    }
    return false;
}

void promote_if_half(Module *m, const Inst *inst)
{
    if (lane_count(m, inst->type) > MAX_LANES)
        return;
    bool has_half = is_half(m, inst->type);
    for (uint32_t i = first_operand(inst); !has_half && i < word_count(inst); i++)
        has_half = is_half(m, type_of(m, word(inst, i))) && word_kind(m, inst, i) == WORD_ID;
    if (!has_half)
        return;
    cursor_before(m, inst);
    if (promote(m, inst))
        report_rewrite(m, inst);
}
