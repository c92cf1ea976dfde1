/* The dot products of SPV_KHR_integer_dot_product. */
#ifndef SPVL_DOTS_H
#define SPVL_DOTS_H

#include "transform/lower.h"

/* As a sum of products. */
Id expand_dot(Module *m, const Inst *inst);

void lower_each_dot(Module *m, Lowering *lowering);

#endif
