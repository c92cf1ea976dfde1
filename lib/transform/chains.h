/* Rewriting access chains. */
#ifndef SPVL_CHAINS_H
#define SPVL_CHAINS_H

#include "analysis/pointers.h"
#include "transform/lower.h"

/* The lowering is also offered some instructions that read_chain() refuses. */
void lower_each_chain(Module *m, Lowering *lowering);

/* Why the chain's address cannot be computed in another way, or null. */
const char *why_chain_must_stay(Module *m, const Inst *inst);

/* Writes a chain that ends at a `reached`. */
Id emit_chain(Module *m, const Chain *chain, Id reached);

#endif
