/* The vectorizer of Intel's CPU runtime gives up on a kernel that has a path with no way out. Each
 * work-item is then a sub-group of its own, even if the kernel requires a size. */
#ifndef SPVL_SCALAR_H
#define SPVL_SCALAR_H

#include "ir/module.h"

typedef enum {
    NO_SUB_GROUPS,
    ANY_SUB_GROUPS, /* built-ins and core instructions, which work with any size */
    WIDE_SUB_GROUPS /* a size is required, or an instruction or import may need one */
} SubGroupUse;

SubGroupUse sub_group_use(Module *m);

/* Whether the vectorizer is sure to give up on the function. */
bool stays_scalar(Module *m, const Function *function);

/* The instruction that the vectorizer may get wrong in a function, or null. */
typedef const Inst *CulpritFinder(Module *m, const Function *function);

/* Keeps the vectorizer off each kernel that has a culprit, or reports why it cannot. */
void keep_scalar(Module *m, CulpritFinder *find_culprit, const char *construct);

#endif
