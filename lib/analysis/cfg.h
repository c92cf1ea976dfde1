/* The control flow graph of one function, in the scratch arena. */
#ifndef SPVL_CFG_H
#define SPVL_CFG_H

#include "ir/module.h"

typedef struct BlockList {
    uint32_t *items; /* block numbers, one for each edge */
    uint32_t count;
} BlockList;

typedef struct Block {
    const Inst *label;
    const Inst *first, *terminator; /* `first` is the label, except after a cut */
    BlockList successors, predecessors;
} Block;

/* In module order, so the entry is block 0. */
typedef VECTOR(Block) Cfg;

Cfg build_cfg(Module *m, const Function *function);

/* The same, with a block cut after each instruction for which is_wait() holds. */
Cfg build_barrier_cfg(Module *m, const Function *function, const IdMap *waiting);

static inline bool ends_in_cut(const Cfg *cfg, uint32_t block)
{
    return block + 1 < cfg->count && cfg->items[block + 1].label == cfg->items[block].label;
}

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

/* The word of a terminator that holds its target number `edge`, or 0 after the last. */
uint32_t target_word(const Module *m, const Inst *terminator, uint32_t edge);

typedef enum { FORWARDS, BACKWARDS } Direction;

static inline BlockList neighbours(const Cfg *cfg, uint32_t block, Direction direction)
{
    return direction == FORWARDS ? cfg->items[block].successors : cfg->items[block].predecessors;
}

/* Copies the bits of each block's mark along every path. No path enters a block that is set in
 * `walls`, which may be null. */
void spread_marks(Module *m, const Cfg *cfg, uint8_t *marks, const bool *walls,
                  Direction direction);

#endif
