/* Whether a value is the same for all work-items of a group. */
#ifndef SPVL_UNIFORMITY_H
#define SPVL_UNIFORMITY_H

#include "ir/module.h"

/* False only if the value is uniform for certain. For a label: false only if the work-items that
 * call its function together also reach that block together. */
bool may_diverge(Module *m, Id value);

/* Whether the value is computed from a work-item's id in a way that any analysis will see, also
 * after inlining and the promotion of variables. It may be uniform all the same. */
bool is_visibly_divergent(Module *m, Id value);

#endif
