/* The tree of a function's natural loops: those that are entered through one header. */
#ifndef SPVL_LOOPS_H
#define SPVL_LOOPS_H

#include "analysis/cfg.h"

typedef struct Loop {
    struct Loop *parent;
    uint32_t header, depth; /* 1 for an outermost loop */
    uint32_t latch,
        latch_count;      /* a block with an edge back to the header, and how many have one */
    uint32_t exit_count;  /* the edges that leave it, also from inner loops */
    uint32_t enter, size; /* a subtree is a range of these numbers */
} Loop;

typedef struct LoopTree {
    Loop **innermost; /* by block; null outside any loop */

    /* A cycle with several entries is no loop here. By block: whether it is in such a cycle, or
     * between two. Null if there is none. */
    const bool *irreducible;
} LoopTree;

/* False if the function has no cycle. Needs no control flow graph. */
bool may_loop(Module *m, const Function *function);

const LoopTree *loop_tree(Module *m, Cfg *cfg);

static inline bool is_irreducible(Module *m, const Function *function)
{
    return may_loop(m, function) && loop_tree(m, cfg_of(m, function))->irreducible;
}

/* A null loop stands for the whole function. */
static inline bool loop_contains(const LoopTree *tree, const Loop *loop, uint32_t block)
{
    const Loop *inner = tree->innermost[block];
    return !loop || (inner && inner->enter - loop->enter < loop->size);
}

static inline bool is_loop_header(const LoopTree *tree, uint32_t block)
{
    return tree->innermost[block] && tree->innermost[block]->header == block;
}

/* Whether an edge from the block leaves `loop`. */
bool leaves_loop(const Cfg *cfg, const Loop *loop, uint32_t block);

/* The same for the innermost loop around the block. */
static inline bool is_exiting(const Cfg *cfg, uint32_t block)
{
    return leaves_loop(cfg, cfg->loops->innermost[block], block);
}

/* For the header of a plain loop, which has one way in, one way back and one way out: the block
 * that tests for that in each iteration. Otherwise null. */
const Block *only_exit_test(Module *m, Cfg *cfg, uint32_t header);

/* Whether the block forks inside a loop, and its sides are not sure to meet again in there. */
bool may_leave_loop_before_join(Module *m, Cfg *cfg, uint32_t block);

#endif
