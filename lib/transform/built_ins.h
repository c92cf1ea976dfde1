/* Reading the built-ins that hold ids and sizes. */
#ifndef SPVL_BUILT_INS_H
#define SPVL_BUILT_INS_H

#include "ir/builder.h"

/* False if the module's variable for it has another type than OpenCL gives it. */
bool can_read_built_in(Module *m, SpvBuiltIn built_in);

/* Loads it at the cursor, from the module's variable or a new one. WorkDim is a 32-bit number, and
 * each of the others is three size_t. */
Id read_built_in(Module *m, SpvBuiltIn built_in);

#endif
