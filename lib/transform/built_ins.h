/* Reading the built-ins that hold ids and sizes. */
#ifndef SPVL_BUILT_INS_H
#define SPVL_BUILT_INS_H

#include "ir/builder.h"

/* 3 for those that have dimensions, and else 1. */
uint32_t built_in_lanes(SpvBuiltIn built_in);

/* False if the module's variable for it has another type than OpenCL gives it. */
bool can_read_built_in(Module *m, SpvBuiltIn built_in);

/* Loads it at the cursor, from the module's variable or a new one. It has the type that OpenCL
 * gives it. */
Id read_built_in(Module *m, SpvBuiltIn built_in);

#endif
