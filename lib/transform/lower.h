/* The walker for a rewrite that turns one instruction into a formula. */
#ifndef SPVL_LOWER_H
#define SPVL_LOWER_H

#include "ir/builder.h"
#include "transform/report.h"

/* Builds the value that replaces `inst`, or returns 0 before it builds anything. */
typedef Id Lowering(Module *m, const Inst *inst);

/* Offers `lowering` each instruction with the opcode, and replaces and reports those it takes.
 * Skips those that were replaced since the last commit. */
void lower_each(Module *m, uint32_t opcode, Lowering *lowering);

/* The size of a type, as an integer as wide as a pointer. */
Id size_of(Module *m, Id type);

#endif
