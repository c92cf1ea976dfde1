/* The control flow graph of a function. So that a barrier has a place in it, a block is cut after
 * each instruction that divides() its function. */
#ifndef SPVL_CFG_H
#define SPVL_CFG_H

#include "analysis/effects.h"

typedef struct BlockList {
    uint32_t *items; /* block numbers, one for each edge */
    uint32_t count;
} BlockList;

typedef struct Block {
    const Inst *label;
    const Inst *first, *terminator; /* `first` is the label, except after a cut */
    bool ends_in_cut;
    bool ends_in_wait; /* a cut where work-items may wait for each other */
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
    uint32_t exit;                  /* the only block that returns, or else `count` */
    struct DominatorTree *trees[2]; /* by Direction, made on demand */
} Cfg;

/* Made once for each version of the module. */
Cfg *cfg_of(Module *m, const Function *function);

static inline Id label_id(const Block *block)
{
    return word(block->label, 1);
}

static inline bool is_return(const Inst *inst)
{
    return op(inst) == SpvOpReturn || op(inst) == SpvOpReturnValue;
}

/* Whether an edge goes back from the block, or to it, as one of every loop does. */
bool is_latch(const Cfg *cfg, uint32_t block);
bool is_loop_header(const Cfg *cfg, uint32_t block);

/* It computes and decides nothing, so the driver will remove it. */
bool is_empty_block(const Module *m, const Block *block);

#define FOR_EACH_IN_BLOCK(inst, block)                                       \
    for (const Inst *(inst) = (block)->first; (inst) <= (block)->terminator; \
         (inst) = next_inst(inst))

/* The number of the block around an instruction of the function. */
uint32_t block_of(const Cfg *cfg, const Inst *inst);

/* The block that ends the real one that starts at `label`. */
uint32_t last_block_of(const Cfg *cfg, const Inst *label);

/* The phi that follows a label or another phi in a function, or null. */
const Inst *next_phi(const Module *m, const Inst *inst);

/* The last of those, or `inst` itself. */
const Inst *last_phi(const Module *m, const Inst *inst);

/* Copies the bits of each block's mark along every path. No path enters a block that is set in
 * `walls`, which may be null. */
void spread_marks(Module *m, const Cfg *cfg, uint8_t *marks, const bool *walls,
                  Direction direction);

#endif
