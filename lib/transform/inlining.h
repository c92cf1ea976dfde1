/* Changing what a function says about being inlined. */
#ifndef SPVL_INLINING_H
#define SPVL_INLINING_H

#include "ir/module.h"

/* Both report the function if they change it. */
void allow_inlining(Module *m, const Function *function);
void demand_inlining(Module *m, const Function *function);

#endif
