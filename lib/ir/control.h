/* Builds control flow at the cursor. The block there is split, and its old instructions go on after
 * the construct. Constructs nest. At the commit, each phi that names a split block gets its last
 * part. */
#ifndef SPVL_CONTROL_H
#define SPVL_CONTROL_H

#include "ir/builder.h"

/* Ends the block at the cursor with a branch to a new one, and returns that. */
Id split_block(Module *m);

typedef struct If {
    Id otherwise, join;
    Id last_of_then, last_of_else;
} If;

/* Each of the three leaves the cursor in the part that it starts. The else part is optional. */
If push_if(Module *m, Id condition);
void push_else(Module *m, If *branch);
void pop_if(Module *m, If *branch);

/* Right after pop_if(): the value of whichever part ran. */
Id if_phi(Module *m, const If *branch, Id then_value, Id else_value);

typedef struct NewLoop {
    Id preheader, header, latch, exit;
} NewLoop;

NewLoop push_loop(Module *m);
/* Right after push_loop(): `first`, then what `next` was in the last iteration. See promise(). */
Id loop_phi(Module *m, const NewLoop *loop, Id first, Id next);
void break_if(Module *m, const NewLoop *loop, Id condition);
void pop_loop(Module *m, const NewLoop *loop);

#endif
