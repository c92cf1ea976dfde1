/* Does the work of an instruction on half or bfloat16 in float, or on the bits. */
#ifndef SPVL_PROMOTION_H
#define SPVL_PROMOTION_H

#include "ir/module.h"

/* For arithmetic, conversions, comparisons, group operations and OpenCL.std, with the cursor in
 * front of `inst`. Returns false for anything else, and makes no edit then. */
bool promote(Module *m, const Inst *inst);

bool declares_half(const Module *m);

/* Promotes and reports an instruction that makes or reads a half. */
void promote_if_half(Module *m, const Inst *inst);

#endif
