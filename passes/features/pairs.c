#include "features/pairs.h"
#include "features/formulas.h"

static Pair small(Module *m, uint64_t number)
{
    Id word = int_type(m, 64), low = constant(m, word, number);
    return (Pair){low, constant(m, word, 0)};
}

Pair pair_extend(Module *m, Id value, bool is_signed)
{
    Id low = is_signed ? resize_signed(m, value, 64) : resize_unsigned(m, value, 64);
    return (Pair){low, is_signed ? shift_right_signed(m, low, 63) : like(m, low, 0)};
}

Pair pair_choose(Module *m, Id condition, Pair if_true, Pair if_false)
{
    Id low = choose(m, condition, if_true.low, if_false.low);
    return (Pair){low, choose(m, condition, if_true.high, if_false.high)};
}

static Pair wordwise(Module *m, uint32_t opcode, Pair a, Pair b)
{
    Id low = binary(m, opcode, a.low, b.low);
    return (Pair){low, binary(m, opcode, a.high, b.high)};
}

static Pair add(Module *m, Pair a, Pair b)
{
    Pair sum = wordwise(m, SpvOpIAdd, a, b);
    Id carry = one_or_zero(m, compare(m, SpvOpULessThan, sum.low, a.low), type_of(m, a.low));
    return (Pair){sum.low, binary(m, SpvOpIAdd, sum.high, carry)};
}

static Pair subtract(Module *m, Pair a, Pair b)
{
    Pair difference = wordwise(m, SpvOpISub, a, b);
    Id borrow = one_or_zero(m, compare(m, SpvOpULessThan, a.low, b.low), type_of(m, a.low));
    return (Pair){difference.low, binary(m, SpvOpISub, difference.high, borrow)};
}

static Pair multiply(Module *m, Pair a, Pair b)
{
    Id high = opencl(m, OpenCLstd_UMul_hi, a.low, b.low);
    high = binary(m, SpvOpIAdd, high, binary(m, SpvOpIMul, a.low, b.high));
    high = binary(m, SpvOpIAdd, high, binary(m, SpvOpIMul, a.high, b.low));
    return (Pair){binary(m, SpvOpIMul, a.low, b.low), high};
}

static Id is_negative(Module *m, Pair value)
{
    return compare_with(m, SpvOpSLessThan, value.high, 0);
}

static Pair negate_if(Module *m, Id condition, Pair value)
{
    return pair_choose(m, condition, subtract(m, small(m, 0), value), value);
}

static uint32_t as_unsigned(uint32_t comparison)
{
    switch (comparison) {
    case SpvOpSGreaterThan:
        return SpvOpUGreaterThan;
    case SpvOpSGreaterThanEqual:
        return SpvOpUGreaterThanEqual;
    case SpvOpSLessThan:
        return SpvOpULessThan;
    case SpvOpSLessThanEqual:
        return SpvOpULessThanEqual;
    default:
        return comparison;
    }
}

Id pair_compare(Module *m, uint32_t opcode, Pair a, Pair b)
{
    Id of_low = compare(m, as_unsigned(opcode), a.low, b.low);
    Id of_high = compare(m, opcode, a.high, b.high);
    return choose(m, compare(m, SpvOpIEqual, a.high, b.high), of_low, of_high);
}

/* By under 64. `away` is the word that bits leave, and `towards` the one that they enter. */
static Id shift_in(Module *m, uint32_t forwards, uint32_t backwards, Id towards, Id away, Id amount)
{
    uint64_t known;
    bool is_known = literal_bits(m, amount, &known);
    if (is_known && !known)
        return towards;
    /* In two steps if need be, as a shift by 64 is undefined. */
    Id entering =
        is_known ? binary_with(m, backwards, away, 64 - known) : binary_with(m, backwards, away, 1);
    if (!is_known)
        entering = binary(m, backwards, entering, binary_with(m, SpvOpBitwiseXor, amount, 63));
    return binary(m, SpvOpBitwiseOr, binary(m, forwards, towards, amount), entering);
}

Pair pair_shift(Module *m, uint32_t opcode, Pair value, Id amount)
{
    uint64_t known;
    bool is_known = literal_bits(m, amount, &known), is_left = opcode == SpvOpShiftLeftLogical;
    Id within = is_known ? like(m, amount, known % 64) : zero_extend(m, amount, 6);
    Id away = is_left ? value.low : value.high, towards = is_left ? value.high : value.low;
    Id moved = binary(m, opcode, away, within);

    Pair near = {0}, far = {0};
    if (!is_known || known < 64) {
        uint32_t forwards = is_left ? SpvOpShiftLeftLogical : SpvOpShiftRightLogical;
        uint32_t backwards = is_left ? SpvOpShiftRightLogical : SpvOpShiftLeftLogical;
        Id mixed = shift_in(m, forwards, backwards, towards, away, within);
        near = is_left ? (Pair){moved, mixed} : (Pair){mixed, moved};
    }
    if (!is_known || known >= 64) {
        bool is_signed = opcode == SpvOpShiftRightArithmetic;
        Id fill = is_signed ? shift_right_signed(m, away, 63) : like(m, away, 0);
        far = is_left ? (Pair){fill, moved} : (Pair){moved, fill};
    }
    if (is_known)
        return known < 64 ? near : far;
    return pair_choose(m, compare_with(m, SpvOpULessThan, amount, 64), near, far);
}

static Pair shift_by(Module *m, uint32_t opcode, Pair value, uint32_t amount)
{
    return pair_shift(m, opcode, value, like(m, value.low, amount));
}

static Id leading_zeros(Module *m, Pair value)
{
    Id of_low = binary_with(m, SpvOpIAdd, opencl_unary(m, OpenCLstd_Clz, value.low), 64);
    Id of_high = opencl_unary(m, OpenCLstd_Clz, value.high);
    return choose(m, compare_with(m, SpvOpIEqual, value.high, 0), of_low, of_high);
}

/* One digit of a long division: rest * 2^32 + digit over `divisor`, whose top bit is set. The guess
 * from the divisor's upper half is at most two too large (Knuth, volume 2, 4.3.1). */
static Id divide_digit(Module *m, Id *rest, Id digit, Id divisor)
{
    Id upper = shift_right(m, divisor, 32), guess = binary(m, SpvOpUDiv, *rest, upper);
    Id left = binary(m, SpvOpISub, *rest, binary(m, SpvOpIMul, guess, upper));
    left = binary(m, SpvOpBitwiseOr, shift_left(m, left, 32), digit);
    Id owed = binary(m, SpvOpIMul, guess, zero_extend(m, divisor, 32));
    Id is_over = compare(m, SpvOpUGreaterThan, owed, left);
    Id is_twice = compare(m, SpvOpUGreaterThan, binary(m, SpvOpISub, owed, left), divisor);
    Id excess = binary_with(m, SpvOpIAdd, one_or_zero(m, is_twice, type_of(m, guess)), 1);
    excess = choose(m, is_over, excess, like(m, guess, 0));
    *rest = binary(m, SpvOpIAdd, binary(m, SpvOpISub, left, owed),
                   binary(m, SpvOpIMul, excess, divisor));
    return binary(m, SpvOpISub, guess, excess);
}

/* For a divisor that has its top bit set, and is above the dividend's high word. */
static Id divide_by_word(Module *m, Pair dividend, Id divisor)
{
    Id upper = divide_digit(m, &dividend.high, shift_right(m, dividend.low, 32), divisor);
    Id lower = divide_digit(m, &dividend.high, zero_extend(m, dividend.low, 32), divisor);
    return binary(m, SpvOpBitwiseOr, shift_left(m, upper, 32), lower);
}

/* With no branch. A divisor of one word goes into the high word, then into what is left. For a
 * longer one, its top 64 bits give a guess that is right or one too large. */
static Pair divide(Module *m, Pair a, Pair b)
{
    Id zeros = leading_zeros(m, b), is_short = compare_with(m, SpvOpIEqual, b.high, 0);
    Id top = pair_shift(m, SpvOpShiftLeftLogical, b, zeros).high;
    Id word = choose(m, is_short, b.low, like(m, zeros, 1));
    Id high = binary(m, SpvOpUDiv, a.high, word);
    Pair left = {a.low, binary(m, SpvOpISub, a.high, binary(m, SpvOpIMul, high, word))};
    left = pair_shift(m, SpvOpShiftLeftLogical, left, zero_extend(m, zeros, 6));
    Pair halved = shift_by(m, SpvOpShiftRightLogical, a, 1);
    Id low = divide_by_word(m, pair_choose(m, is_short, left, halved), top);

    Id back = binary_with(m, SpvOpBitwiseXor, zero_extend(m, zeros, 6), 63);
    Id guess = binary(m, SpvOpShiftRightLogical, low, back), type = type_of(m, guess);
    guess = binary(m, SpvOpISub, guess,
                   one_or_zero(m, compare_with(m, SpvOpINotEqual, guess, 0), type));
    Pair rest = subtract(m, a, multiply(m, pair_extend(m, guess, false), b));
    Id fits_again = pair_compare(m, SpvOpUGreaterThanEqual, rest, b);
    guess = binary(m, SpvOpIAdd, guess, one_or_zero(m, fits_again, type));
    return pair_choose(m, is_short, (Pair){low, high}, pair_extend(m, guess, false));
}

static Pair divide_signed(Module *m, Pair a, Pair b)
{
    Id a_is_negative = is_negative(m, a), b_is_negative = is_negative(m, b);
    a = negate_if(m, a_is_negative, a);
    Pair quotient = divide(m, a, negate_if(m, b_is_negative, b));
    return negate_if(m, compare(m, SpvOpLogicalNotEqual, a_is_negative, b_is_negative), quotient);
}

static Pair remainder_of(Module *m, uint32_t opcode, Pair a, Pair b)
{
    Pair quotient = opcode == SpvOpUMod ? divide(m, a, b) : divide_signed(m, a, b);
    Pair rest = subtract(m, a, multiply(m, quotient, b));
    if (opcode != SpvOpSMod)
        return rest;
    Id signs_differ = is_negative(m, wordwise(m, SpvOpBitwiseXor, rest, b));
    Id is_inexact = pair_compare(m, SpvOpINotEqual, rest, small(m, 0));
    Pair mended = add(m, rest, b);
    return pair_choose(m, binary(m, SpvOpLogicalAnd, signs_differ, is_inexact), mended, rest);
}

bool pair_binary(Module *m, uint32_t opcode, Pair a, Pair b, Pair *result)
{
    switch (opcode) {
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        *result = wordwise(m, opcode, a, b);
        return true;
    case SpvOpIAdd:
        *result = add(m, a, b);
        return true;
    case SpvOpISub:
        *result = subtract(m, a, b);
        return true;
    case SpvOpIMul:
        *result = multiply(m, a, b);
        return true;
    case SpvOpUDiv:
        *result = divide(m, a, b);
        return true;
    case SpvOpSDiv:
        *result = divide_signed(m, a, b);
        return true;
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        *result = remainder_of(m, opcode, a, b);
        return true;
    default:
        return false;
    }
}

/* The top 64 bits, the last of them set if any below is, round as the whole does. */
Id pair_to_float(Module *m, Id type, Pair value, bool is_signed)
{
    Id negative = is_signed ? is_negative(m, value) : 0, word = type_of(m, value.low);
    if (is_signed)
        value = negate_if(m, negative, value);
    Id zeros = opencl_unary(m, OpenCLstd_Clz, value.high);
    Pair aligned = pair_shift(m, SpvOpShiftLeftLogical, value, zeros);
    Id sticky = one_or_zero(m, compare_with(m, SpvOpINotEqual, aligned.low, 0), word);
    Id result = EMIT(m, SpvOpConvertUToF, type, binary(m, SpvOpBitwiseOr, aligned.high, sticky));

    /* Times 2^(64 - zeros), in two factors that each fit a word. */
    Id exponent = binary(m, SpvOpISub, like(m, zeros, 64), zeros),
       half = shift_right(m, exponent, 1);
    Id parts[] = {half, binary(m, SpvOpISub, exponent, half)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Id power = binary(m, SpvOpShiftLeftLogical, like(m, zeros, 1), parts[i]);
        result = binary(m, SpvOpFMul, result, EMIT(m, SpvOpConvertUToF, type, power));
    }
    return is_signed ? choose(m, negative, unary(m, SpvOpFNegate, result), result) : result;
}

static Id power_of_two(Module *m, Id type, int exponent)
{
    bool is_double = float_width(m, type) == 64;
    return constant(m, type,
                    (uint64_t)(exponent + (is_double ? 1023 : 127)) << (is_double ? 52 : 23));
}

/* The high word has no more digits than the float, so taking it away is exact. */
Pair pair_from_float(Module *m, Id value)
{
    if (width_of(m, value) < 32)
        value = EMIT(m, SpvOpFConvert, float_type(m, 32), value);
    Id type = type_of(m, value), word = int_type(m, 64);
    Id size = opencl_unary(m, OpenCLstd_Fabs, value);
    Id high =
        EMIT(m, SpvOpConvertFToU, word, binary(m, SpvOpFMul, size, power_of_two(m, type, -64)));
    Id taken = EMIT(m, SpvOpConvertUToF, type, high);
    taken = binary(m, SpvOpFMul, taken, power_of_two(m, type, 64));
    Id low = EMIT(m, SpvOpConvertFToU, word, binary(m, SpvOpFSub, size, taken));
    return negate_if(m, compare_with(m, SpvOpFOrdLessThan, value, 0), (Pair){low, high});
}
