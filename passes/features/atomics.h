/* The atomic instructions, in one form. */
#ifndef SPVL_ATOMICS_H
#define SPVL_ATOMICS_H

#include "ir/module.h"

typedef struct Atomic {
    const Inst *inst;
    uint32_t pointer_at; /* the scope and the semantics follow it */
    Id pointer;
    Id type; /* of what is in memory, or 0 for a flag */
    Id value, comparator;
} Atomic;

bool read_atomic(const Module *m, const Inst *inst, Atomic *atomic);

/* Offers `lowering` each atomic instruction, with the cursor in front of it. If that returns true,
 * the instruction goes, and its users get `*result`. */
typedef bool AtomicLowering(Module *m, const Atomic *atomic, Id *result);
void lower_each_atomic(Module *m, AtomicLowering *lowering);

/* What it leaves in memory that held `old`. */
Id atomic_update(Module *m, const Atomic *atomic, Id old);

/* The same operation as a compare-exchange loop on the aligned integer of `word_width` bits that
 * holds the scalar. Returns the old value. */
Id emit_exchange_loop(Module *m, const Atomic *atomic, uint32_t word_width);

/* Does that to each atomic sum, minimum and maximum of floats of 16, 32 or 64 bits. */
void lower_float_atomics(Module *m, uint32_t width);

/* Drops what the module declares for the atomics of one of those widths, and commits. */
void drop_atomic_features(Module *m, uint32_t width);

#endif
