/* Reading the built-in variables that hold ids and sizes. */
#ifndef SPVL_BUILT_INS_H
#define SPVL_BUILT_INS_H

#include "ir/builder.h"

/* False if the module declares it as anything but an Input of three size_t. */
bool can_read_built_in(Module *m, SpvBuiltIn built_in);

/* The module's variable for such a built-in, or a new one, listed by every entry point. */
Id size_built_in(Module *m, SpvBuiltIn built_in);

/* Loads its value for dimension 0. */
Id first_lane_of(Module *m, SpvBuiltIn built_in);

/* A zero, fixed for the whole function, that seems to differ among work-items. It is made from the
 * local id, and leaves the cursor at the function's prologue. */
Id divergent_zero(Module *m, const Function *function, uint32_t width);

/* Whether `inst` is the last step of a global id that stale-id computes. Other rules take it for
 * the id itself. */
static inline bool completes_global_id(const Module *m, const Inst *inst)
{
    const Inst *load = def(m, inst->arg[1]);
    return op(inst) == SpvOpIAdd && op(load) == SpvOpLoad &&
           pointer_storage(m, load->arg[0]) == SpvStorageClassInput;
}

#endif
