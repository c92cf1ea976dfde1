/* Where a function's barriers stand in its control flow. A barrier is given as the block that it
 * ends, and `cfg->count` stands for having returned, or for no block. */
#ifndef SPVL_BARRIERS_H
#define SPVL_BARRIERS_H

#include "analysis/dominance.h"

typedef struct BarrierGraph {
    Module *m;
    IdMap always_waits, always_runs; /* by function: 0 until known, then 1 + the answer */

    const Function *function;
    bool is_conditional; /* some path through a kernel goes round a call to it */
    Cfg *cfg;
    const DominatorTree *dominators, *post_dominators;
    uint8_t *leads_to_barrier;
    uint32_t *visited, search; /* the last search that met each block */
    int64_t steps_left;        /* keeps the searches of one function linear in total */
} BarrierGraph;

BarrierGraph barrier_graph_create(Module *m);

/* Turns to `function`. False if every path passes every barrier, which leaves nothing to ask. */
bool survey_barriers(BarrierGraph *g, const Function *function);

/* Whether the block can be reached, and ends in a barrier for the whole work-group. */
bool is_group_barrier(BarrierGraph *g, uint32_t block);

/* The first block outside the barrier's region that every path from it reaches. Empty blocks are
 * passed over, as the driver will remove them. */
uint32_t find_join(BarrierGraph *g, uint32_t barrier);

/* The blocks from a barrier to its join, without going round a loop that always passes it. */
Numbers find_blocks(BarrierGraph *g, uint32_t barrier, uint32_t join);

/* Whether work-items may leave the barrier's region by different edges, where PoCL goes wrong. */
bool has_divergent_tail(BarrierGraph *g, uint32_t barrier, uint32_t join);

/* Whether the barrier is certain from several places on, and work-items may part ways after one of
 * them. PoCL adds a barrier there, which then has a divergent tail. */
bool has_divergent_approach(BarrierGraph *g, uint32_t barrier);

/* Whether the branch that decides on the barrier is conditional too, and work-items may part ways
 * on its other side or in its tail. PoCL adds a barrier to that branch, or to that side. */
bool has_divergent_alternative(BarrierGraph *g, uint32_t barrier);

#endif
