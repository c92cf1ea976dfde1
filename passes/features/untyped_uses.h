/* What an instruction takes each of its pointers to point at. */
#ifndef SPVL_UNTYPED_USES_H
#define SPVL_UNTYPED_USES_H

#include "ir/module.h"

/* The type that the pointer in word `index` must point at, or 0 if any will do. Where the
 * instruction only hands the pointer on, that is a byte. Not for a call. */
Id pointee_needed(Module *m, const Inst *inst, uint32_t index);

#endif
