/* The control flow graph of a function. */
#ifndef SPVL_CFG_H
#define SPVL_CFG_H

#include "ir/module.h"

typedef struct BlockList {
    uint32_t *items; /* block numbers, one for each edge */
    uint32_t count;
} BlockList;

typedef struct Block {
    const Inst *label, *terminator;
    union {
        struct {
            BlockList successors, predecessors;
        };
        BlockList neighbours[2]; /* by Direction */
    };
} Block;

typedef enum { FORWARDS, BACKWARDS } Direction;

typedef struct Cfg {
    Block *items; /* in module order, so the entry is block 0 */
    uint32_t count;
    uint32_t exit; /* the only block that returns, or else `count` */

    /* Made on demand. */
    struct DominatorTree *trees[2]; /* by Direction */
    struct LoopTree *loops;
    struct ControlDependence *dependence;
} Cfg;

/* Made once for each version of the module. */
Cfg *cfg_of(Module *m, const Function *function);

static inline Id label_id(const Block *block)
{
    return word(block->label, LABEL_RESULT);
}

static inline bool is_return(const Inst *inst)
{
    return op(inst) == SpvOpReturn || op(inst) == SpvOpReturnValue;
}

/* The word that a conditional branch or a switch goes by. */
enum { BRANCH_TEST = BRANCH_CONDITIONAL_CONDITION };

static inline bool forks(const Block *block)
{
    return block->successors.count > 1;
}

static inline Id test_of(const Block *block)
{
    return word(block->terminator, BRANCH_TEST);
}

/* It computes and decides nothing, so the driver will remove it. */
bool is_empty_block(const Module *m, const Block *block);

#define FOR_EACH_IN_BLOCK(inst, block)                                       \
    for (const Inst *(inst) = (block)->label; (inst) <= (block)->terminator; \
         (inst) = next_inst(inst))

/* The number of the block around an instruction of the function. */
uint32_t block_of(const Cfg *cfg, const Inst *inst);

/* The phi that follows a label or another phi in a function, or null. */
const Inst *next_phi(const Module *m, const Inst *inst);

/* The last of those, or `inst` itself. */
const Inst *last_phi(const Module *m, const Inst *inst);

/* Copies each block's mark along every path. No path enters a block that is set in `walls`, which
 * may be null. */
void spread_marks(Module *m, const Cfg *cfg, bool *marks, const bool *walls, Direction direction);

#endif
