/* The access chains that IGC scales twice: those over arrays of bytes in private memory. */
#ifndef SPVL_BYTE_ARRAYS_H
#define SPVL_BYTE_ARRAYS_H

#include "transform/chains.h"

/* Whether the module has the types for read_byte_chain() to accept anything. */
bool may_have_byte_chains(Module *m);

/* Accepts a chain over an array of bytes, or a wrapper of one, that may be in private memory. */
bool read_byte_chain(Module *m, const Inst *inst, Chain *chain);

/* Whether each index moves a byte chain by a whole number of `unit` bytes. */
bool moves_in_units(Module *m, const Chain *chain, uint64_t unit);

/* The address that a byte chain gives, as one step over `element`s. */
Id step_over(Module *m, const Chain *chain, Id element);

#endif
