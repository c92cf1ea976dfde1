/* llvm-spirv marks an untyped parameter ByVal, and so loses the size of what the callee gets a copy
 * of. This finds the type again. */
#ifndef SPVL_UNTYPED_VALUES_H
#define SPVL_UNTYPED_VALUES_H

#include "ir/module.h"

/* Adds each such parameter to `pointees`, which has the variables and chains already. Reports
 * one that has no type to be found, and returns false if that may run. */
bool type_value_parameters(Module *m, IdMap *pointees);

#endif
