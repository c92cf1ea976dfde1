/* Conversions between the floats of 16 bits, half and bfloat16, and other numbers. */
#ifndef SPVL_SMALL_FLOATS_H
#define SPVL_SMALL_FLOATS_H

#include "features/formulas.h"

/* These take scalars and vectors. */
bool is_bfloat16(const Module *m, Id type);
bool is_half(const Module *m, Id type);

/* Exact. `value` is a half, a bfloat16, or the bits of a bfloat16. */
Id widen_to_float(Module *m, Id value);

/* Rounds a float to one of those three, by an FPRoundingMode. */
Id narrow_from_float(Module *m, Id type, Id value, uint32_t mode);

/* The same for a float, a double or an integer. It rounds only once. */
Id narrow_number(Module *m, Id type, Id value, bool is_signed, uint32_t mode);

/* For floats whose product is exact. The result is rounded to odd: its last bit is set if anything
 * was lost. Rounding that again gives the same as rounding the exact number, which rounding to
 * nearest twice does not. */
Id fma_to_odd(Module *m, Id a, Id b, Id c);

#endif
