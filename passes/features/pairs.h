/* Arithmetic on 128-bit integers that are held as two of 64 bits. */
#ifndef SPVL_PAIRS_H
#define SPVL_PAIRS_H

#include "ir/module.h"

typedef struct Pair {
    Id low, high;
} Pair;

/* From an integer of up to 64 bits. */
Pair pair_extend(Module *m, Id value, bool is_signed);

Pair pair_choose(Module *m, Id condition, Pair if_true, Pair if_false);

/* Sums, products, quotients, remainders and bitwise operations, by opcode. Returns false for
 * others. */
bool pair_binary(Module *m, uint32_t opcode, Pair a, Pair b, Pair *result);

/* `amount` has 64 bits. */
Pair pair_shift(Module *m, uint32_t opcode, Pair value, Id amount);

/* For any opcode of the class OP_INT_COMPARISON. */
Id pair_compare(Module *m, uint32_t opcode, Pair a, Pair b);

/* The first rounds to nearest even, and the second towards zero. */
Id pair_to_float(Module *m, Id type, Pair value, bool is_signed);
Pair pair_from_float(Module *m, Id value);

#endif
