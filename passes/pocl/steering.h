/* Pieces of code that compute nothing, and change how PoCL compiles a kernel. */
#ifndef SPVL_STEERING_H
#define SPVL_STEERING_H

#include "analysis/cfg.h"

void emit_barrier(Module *m, Id scope);
void emit_group_barrier(Module *m);

/* Sends the returns that block `start` dominates, or for 0 all of them, to a new last block, and
 * puts the cursor there. For a function with no result. */
void merge_returns(Module *m, const Function *function, uint32_t start);

/* PoCL trusts no block after a divergent `if else`. So it adds no barriers to loops, and takes no
 * variable for uniform. Reports the rewrite at `culprit`, or why there is none. */
void end_trust(Module *m, const Function *function, const Inst *culprit, const char *construct);

/* Whether a block ends in such a branch, in a form that the optimizer has to keep. */
bool ends_trust(Module *m, const Cfg *cfg, const Block *block);

/* From 7.0 on PoCL has a second method, `cbs`, which is slower but takes any control flow. It falls
 * back to that for a kernel with an outermost loop that has a barrier and several exits. */
void start_with_fallback_loop(Module *m, const Function *kernel);
void end_with_fallback_loop(Module *m, const Function *kernel);

/* Whether a function has such a loop, in a form that the optimizer has to keep. */
bool has_fallback_loop(Module *m, Cfg *cfg);

#endif
