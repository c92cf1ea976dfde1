/* llvm-spirv writes LLVM's bitcast between <N x i1> and an integer of N bits as it is. That is not
 * valid, and it is where most of its odd widths come from. */
#ifndef SPVL_MASKS_H
#define SPVL_MASKS_H

#include "ir/module.h"

/* A Lowering of such an OpBitcast. The first lane is the lowest bit. */
Id expand_mask_cast(Module *m, const Inst *cast);

#endif
