/* Which loops a value changes in. The driver may move it out of the others, and unswitch them. */
#ifndef SPVL_VARIANCE_H
#define SPVL_VARIANCE_H

#include "analysis/loops.h"

typedef struct Variance {
    Module *m;
    IdMap depths; /* by value: a bit for the depth of each loop around it that it changes in */
    IdMap runs_in_a_loop; /* by function: once it is inlined. That loop has depth 0 */
} Variance;

Variance find_variance(Module *m);

/* Whether the function has a loop, or runs in one. Only such a function's values are known. */
bool may_iterate(const Variance *v, const Function *function);

/* False only if the value is known to change in `loop`, which is around its user. A null loop
 * stands for the one that the function runs in, if there is one. */
bool may_be_invariant(const Variance *v, const Function *function, const Loop *loop, Id value);

/* A 32-bit zero, made at the cursor, that seems to change each time. */
Id changing_zero(const Variance *v, const Function *function);

#endif
