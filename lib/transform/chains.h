/* Rewriting access chains. */
#ifndef SPVL_CHAINS_H
#define SPVL_CHAINS_H

#include "analysis/pointers.h"
#include "transform/lower.h"

/* The lowering is also offered some instructions that read_chain() refuses. */
void lower_each_chain(Module *m, Lowering *lowering);

/* Writes a chain that ends at a `reached`. */
Id emit_chain(Module *m, const Chain *chain, Id reached);

/* Whether the module has the types for read_byte_chain() to accept anything. */
bool may_have_byte_chains(Module *m);

/* Accepts a chain over an array of bytes, or a wrapper of one, that may be in private memory. */
bool read_byte_chain(Module *m, const Inst *inst, Chain *chain);

/* Whether each index moves a byte chain by a whole number of `unit` bytes. */
bool moves_in_units(Module *m, const Chain *chain, uint64_t unit);

/* The address that a byte chain gives, as one step over `element`s. */
Id step_over(Module *m, const Chain *chain, Id element);

#endif
