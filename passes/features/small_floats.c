#include "features/small_floats.h"
#include "features/declarations.h"

enum { FLOAT_DIGITS = 24, FLOAT_INFINITY = 0x7f800000, BFLOAT16_QUIET = 0x40 };

bool is_bfloat16(const Module *m, Id type)
{
    const Inst *lane = def(m, lane_type(m, type));
    return float_width(m, type) == 16 && word_count(lane) > TYPE_FLOAT_WIDTH + 1 &&
           word(lane, TYPE_FLOAT_WIDTH + 1) == ENCODING_BFLOAT16;
}

bool is_half(const Module *m, Id type)
{
    return float_width(m, type) == 16 && is_opencl_number(m, type);
}

static Id floats_like(Module *m, Id value)
{
    return shaped_like(m, type_of(m, value), float_type(m, 32));
}

/* Readers turn the conversion of a vector into a call, which may not exist for half. */
static Id convert_lanes(Module *m, Id type, Id value)
{
    Id lanes[MAX_LANES];
    for (uint32_t i = 0; i < lane_count(m, type); i++)
        lanes[i] = EMIT(m, SpvOpFConvert, lane_type(m, type), lane_of(m, value, i));
    return from_lanes(m, type, lanes);
}

Id widen_to_float(Module *m, Id value)
{
    if (is_half(m, type_of(m, value)))
        return convert_lanes(m, floats_like(m, value), value);
    Id bits = shift_left(m, resize_unsigned(m, bits_of(m, value), 32), 16);
    return bitcast(m, floats_like(m, value), bits);
}

/* What to add to a float's bits, so that cutting off the low 16 rounds it. */
static Id rounding_bias(Module *m, Id bits, uint32_t mode)
{
    if (mode == SpvFPRoundingModeRTZ)
        return like(m, bits, 0);
    if (mode == SpvFPRoundingModeRTP || mode == SpvFPRoundingModeRTN) {
        Id grows = shift_right_signed(m, bits, 31);
        return zero_extend(m, mode == SpvFPRoundingModeRTN ? grows : unary(m, SpvOpNot, grows), 16);
    }
    return binary_with(m, SpvOpIAdd, zero_extend(m, shift_right(m, bits, 16), 1), 0x7fff);
}

static Id round_to_bfloat16(Module *m, Id value, uint32_t mode)
{
    Id bits = bits_of(m, value);
    Id rounded = shift_right(m, binary(m, SpvOpIAdd, bits, rounding_bias(m, bits, mode)), 16);
    Id nan = binary_with(m, SpvOpBitwiseOr, shift_right(m, bits, 16), BFLOAT16_QUIET);
    Id is_nan = compare_with(m, SpvOpUGreaterThan, zero_extend(m, bits, 31), FLOAT_INFINITY);
    return resize_unsigned(m, choose(m, is_nan, nan, rounded), 16);
}

/* vstore_half_r is the one directed rounding that needs no cl_khr_fp16. */
static Id round_to_half(Module *m, Id type, Id value, uint32_t mode)
{
    if (mode == SpvFPRoundingModeRTE)
        return convert_lanes(m, type, value);
    Id half = lane_type(m, type), lanes[MAX_LANES];
    Id slot = local_variable(m, function_of(m, inst_at(m, edits(m)->cursor.offset)), half);
    Id start = constant(m, int_type(m, m->pointer_width), 0);
    for (uint32_t i = 0; i < lane_count(m, type); i++) {
        Id lane = lane_of(m, value, i);
        EMIT(m, SpvOpExtInst, void_type(m), opencl_import(m), OpenCLstd_Vstore_half_r, lane, start,
             slot, mode);
        lanes[i] = EMIT(m, SpvOpLoad, half, slot);
    }
    return from_lanes(m, type, lanes);
}

Id narrow_from_float(Module *m, Id type, Id value, uint32_t mode)
{
    if (is_half(m, type))
        return round_to_half(m, type, value, mode);
    return bitcast(m, type, round_to_bfloat16(m, value, mode));
}

/* `error` is the exact number less `rounded`, or a NaN if there is nothing to mend. */
static Id to_odd(Module *m, Id rounded, Id error)
{
    Id bits = bits_of(m, rounded), type = type_of(m, bits);
    Id is_below = compare_with(m, SpvOpFOrdLessThan, error, 0);
    Id is_above = compare_with(m, SpvOpFOrdGreaterThan, error, 0);
    Id went_outwards = choose(m, compare_with(m, SpvOpSLessThan, bits, 0), is_above, is_below);
    bits = binary(m, SpvOpISub, bits, one_or_zero(m, went_outwards, type));
    Id is_inexact = binary(m, SpvOpLogicalOr, is_below, is_above);
    bits = binary(m, SpvOpBitwiseOr, bits, one_or_zero(m, is_inexact, type));
    return bitcast(m, type_of(m, rounded), bits);
}

/* Clears the bits of `mask`, and sets the next one if any was set. In two's complement that works
 * for negative numbers too. */
static Id jam(Module *m, Id bits, Id mask)
{
    Id carry = binary(m, SpvOpIAdd, binary(m, SpvOpBitwiseAnd, bits, mask), mask);
    Id odd = binary(m, SpvOpBitwiseOr, bits, carry);
    return binary(m, SpvOpBitwiseAnd, odd, unary(m, SpvOpNot, mask));
}

/* On the bits, as optimizers fold a conversion there and back. It keeps 13 digits, two more than a
 * half has, and a finite size from 2^-137 to under 2^128. A float holds that exactly. */
static Id double_to_odd(Module *m, Id value)
{
    const uint64_t dropped = low_bits(40), infinity = UINT64_C(2047) << 52;
    const uint64_t least = (UINT64_C(1023) - 137) << 52, most = ((UINT64_C(1023) + 128) << 52) - 1;
    Id bits = bits_of(m, value), size = zero_extend(m, bits, 63);
    Id kept = opencl(m, OpenCLstd_UMax, size, like(m, size, least));
    kept = opencl(m, OpenCLstd_UMin, kept, like(m, size, most));
    Id is_ordinary =
        compare_with(m, SpvOpULessThan, binary_with(m, SpvOpISub, size, 1), infinity - 1);
    kept = choose(m, is_ordinary, kept, size);
    bits = binary(m, SpvOpBitwiseOr, binary(m, SpvOpBitwiseXor, bits, size), kept);
    value = bitcast(m, type_of(m, value), jam(m, bits, like(m, bits, dropped)));
    return EMIT(m, SpvOpFConvert, floats_like(m, value), value);
}

/* The error of a sum, by Knuth's two-sum. */
Id fma_to_odd(Module *m, Id a, Id b, Id c)
{
    Id sum = EMIT(m, SpvOpExtInst, type_of(m, a), opencl_import(m), OpenCLstd_Fma, a, b, c);
    Id product = binary(m, SpvOpFMul, a, b);
    Id of_c = binary(m, SpvOpFSub, sum, product);
    Id product_error = binary(m, SpvOpFSub, product, binary(m, SpvOpFSub, sum, of_c));
    return to_odd(m, sum, binary(m, SpvOpFAdd, product_error, binary(m, SpvOpFSub, c, of_c)));
}

static Id integer_to_odd(Module *m, Id value, bool is_signed)
{
    uint32_t convert = is_signed ? SpvOpConvertSToF : SpvOpConvertUToF;
    if (width_of(m, value) <= FLOAT_DIGITS)
        return EMIT(m, convert, floats_like(m, value), value);

    Id digits = value;
    if (is_signed)
        digits =
            binary(m, SpvOpBitwiseXor, value, shift_right_signed(m, value, width_of(m, value) - 1));
    Id excess = shift_right(m, digits, FLOAT_DIGITS);
    Id count = binary(m, SpvOpISub, like(m, value, width_of(m, value)),
                      opencl_unary(m, OpenCLstd_Clz, excess));
    Id mask =
        binary_with(m, SpvOpISub, binary(m, SpvOpShiftLeftLogical, like(m, value, 1), count), 1);
    return EMIT(m, convert, floats_like(m, value), jam(m, value, mask));
}

Id narrow_number(Module *m, Id type, Id value, bool is_signed, uint32_t mode)
{
    if (int_width(m, type_of(m, value)))
        value = integer_to_odd(m, value, is_signed);
    else if (width_of(m, value) == 64)
        value = double_to_odd(m, value);
    return narrow_from_float(m, type, value, mode);
}
