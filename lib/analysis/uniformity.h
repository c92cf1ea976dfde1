/* Whether a value is the same for all work-items of a group. */
#ifndef SPVL_UNIFORMITY_H
#define SPVL_UNIFORMITY_H

#include "analysis/flow.h"

/* Only if that is certain. Looks at a few instructions, then answers no. */
bool is_uniform(Module *m, Id value);

enum {
    DIVERGENT = 1, /* computed from a work-item's id; being chosen by one does not count */
    CHANGING = 2,  /* may differ between the turns of a loop */
    MIXED = 4 /* through a variable or parameter that gets other values too, with their facts */
};

/* How a value may vary. */
Facts variation_of(Module *m, Id value);

#endif
