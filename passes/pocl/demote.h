/* PoCL's `cbs` method restores each value once, where work-items go on from a barrier. If they then
 * go round a loop without meeting another, some uses still get the restored value. It has no such
 * trouble with memory. */
#ifndef SPVL_DEMOTE_H
#define SPVL_DEMOTE_H

#include "ir/module.h"

/* Moves the values that the function's loops compute into volatile variables, wherever a block ends
 * or a barrier comes before their use. A function that is called counts as one loop. */
void demote_loop_values(Module *m, const Function *function);

#endif
