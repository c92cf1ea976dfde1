/* Dominator and post-dominator trees. */
#ifndef SPVL_DOMINANCE_H
#define SPVL_DOMINANCE_H

#include "analysis/cfg.h"

/* The root is one more node, numbered `cfg->count`. Going forwards it leads to the entry; going
 * backwards it stands for having returned. */
typedef struct DominatorTree {
    uint32_t *parent;       /* the root for a block that the root does not reach */
    uint32_t *enter, *size; /* a subtree is a range of these numbers; size 0 if not reached */
} DominatorTree;

const DominatorTree *dominator_tree(Module *m, Cfg *cfg, Direction direction);

/* From the root: by a path from the entry, or going backwards by a path to a return. */
static inline bool is_reached(const DominatorTree *tree, uint32_t block)
{
    return tree->size[block];
}

static inline bool dominates(const DominatorTree *tree, uint32_t above, uint32_t below)
{
    return is_reached(tree, below) && tree->enter[below] - tree->enter[above] < tree->size[above];
}

/* In the tree that goes forwards: whether an edge can be taken, and is no back edge. */
static inline bool is_forward_edge(const DominatorTree *tree, uint32_t from, uint32_t to)
{
    return is_reached(tree, from) && !dominates(tree, to, from);
}

/* The first block that every path from this one reaches, or `cfg->count` for a return. */
uint32_t join_of(Module *m, Cfg *cfg, uint32_t block);

#endif
