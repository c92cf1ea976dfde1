/* Which constants a value may turn out to be, once the driver has inlined, unrolled and folded. */
#ifndef SPVL_FOLDING_H
#define SPVL_FOLDING_H

#include "analysis/flow.h"

enum {
    SOME_CONSTANT = 1,
    NEGATIVE = 2, /* a constant with its sign bit set */
    MINUS_ONE = 4,
    SIGN_BIT_ONLY = 8 /* -0.0, or the same bits as an integer */
};

Flow folding_flow(Module *m);

#endif
