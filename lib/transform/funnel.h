/* Sends all that leaves a region of a function through one new block that holds a barrier. */
#ifndef SPVL_FUNNEL_H
#define SPVL_FUNNEL_H

#include "analysis/cfg.h"

typedef struct Region {
    const Function *function;
    const Cfg *cfg;
    Numbers own;    /* blocks that only the region's head leads to */
    Numbers shared; /* the other blocks on the way to the join, which get private copies */
    uint32_t join;  /* where every path arrives, or `cfg->count` for a return */
} Region;

void emit_group_barrier(Module *m);

/* Why the region cannot be funnelled, or null. */
const char *funnel_obstacle(Module *m, const Region *region);

/* The blocks of the region and its join must not be edited again before the next commit. */
void add_funnel(Module *m, Region *region);

/* A shared block that lost a predecessor may now be dominated by a block after it. */
void restore_block_order(Module *m, const Function *function);

#endif
