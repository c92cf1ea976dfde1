/* What PoCL will make of each function, once it has inlined the calls.
 *
 * PoCL trusts some blocks to be reached by all work-items together, and not always rightly. It adds
 * barriers of its own to a loop in such a block if the exit test looks uniform. */
#ifndef SPVL_SURVEY_H
#define SPVL_SURVEY_H

#include "pocl/safe_shapes.h"

typedef struct Survey {
    Shape written;          /* of the barriers that the module has */
    Shape compiled;         /* of those and the ones that PoCL may add */
    const Inst *mistrusted; /* the label of a block that PoCL may trust, and that may diverge */
    bool adds_barriers;     /* so that the two shapes differ */
    bool falls_back;        /* PoCL 7 takes its `cbs` method for this kernel */

    /* By block, the parts of `compiled`. Null if no kernel that runs it has a loop or a barrier. */
    const Shape *blocks;
    const bool *is_mistrusted; /* by block: it is such a block, or calls a function with one */
} Survey;

const Survey *survey_of(Module *m, const Function *function);

/* A kernel, or a function that other modules may call. */
bool is_root(Module *m, const Function *function);

#endif
