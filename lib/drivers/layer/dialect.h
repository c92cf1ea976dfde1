#ifndef SPVL_DIALECT_H
#define SPVL_DIALECT_H

#include "objects.h"

/* Fills in the object's dialect, from its source and options and the plan's devices. Returns null,
 * or why the front end cannot see what the driver's compiler would. */
const char *find_dialect(const Plan *plan, Object *object);

#endif
