/* Whether a value is certainly the same for all work-items of a group. */
#ifndef SPVL_UNIFORMITY_H
#define SPVL_UNIFORMITY_H

#include "ir/module.h"

/* `built_ins` is from find_decorated(). Looks at a few instructions, then answers no. */
bool is_uniform(Module *m, const IdMap *built_ins, Id value);

#endif
