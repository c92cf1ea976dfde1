/* Access chains, and where pointers come from. */
#ifndef SPVL_POINTERS_H
#define SPVL_POINTERS_H

#include "ir/module.h"

/* Any of the chain opcodes, in one form. */
typedef struct Chain {
    Id base;
    Id over; /* the type that `base` is taken to point at */
    const Id *indices;
    uint32_t count;
    bool has_element; /* the first index steps over whole objects, as in pointer arithmetic */
    bool in_bounds;
} Chain;

bool read_chain(const Module *m, const Inst *inst, Chain *chain);

/* The type that index `position` selects, given the one that the indices before it did. */
Id step_type(const Module *m, const Chain *chain, uint32_t position, Id type);

/* The type that the whole chain selects, or 0 if its indices do not fit the types. */
Id reached_type(const Module *m, const Chain *chain);

/* An OpSpecConstantOp as the instruction that it stands for, in scratch memory. Any other
 * instruction as it is. */
const Inst *as_instruction(Module *m, const Inst *inst);

/* What a pointer is derived from through casts and chains: a variable, a parameter, a load... */
Id pointer_origin(Module *m, Id pointer);

/* The storage class of a pointer, looking through casts to Generic where the origin tells more. */
uint32_t real_storage_class(Module *m, Id pointer);

#endif
