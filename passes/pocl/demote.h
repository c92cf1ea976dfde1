/* PoCL's `cbs` method restores each value once, where work-items go on from a barrier. If they then
 * go round a loop without meeting another, some uses still get the restored value. It ends each
 * iteration of a natural loop with a barrier, so only an irreducible one can show that. */
#ifndef SPVL_DEMOTE_H
#define SPVL_DEMOTE_H

#include "ir/module.h"

/* Passes values through volatile variables, wherever a label or a barrier precedes their use. */
void demote_values(Module *m, const Function *function);

#endif
