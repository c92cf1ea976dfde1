/* Cures for the bugs of PoCL's `cbs` method, for each function with a barrier that will run on it.
 */
#ifndef SPVL_CBS_H
#define SPVL_CBS_H

#include "ir/module.h"

/* It gives work-items their own copies of a private variable only if several regions name it, and
 * overlooks a pointer into it that crosses a barrier. So each is read on both sides of one. */
void touch_private_memory(Module *m, const Function *function, const IdMap *passed_by_value);

/* PoCL's collectives end with a read of local memory, and rely on the barriers that it adds to a
 * loop. In an irreducible one the next iteration would overwrite that, so each gets a barrier. */
void wait_after_collectives(Module *m, const Function *function);

/* It restores each value once, where work-items go on from a barrier. If they then go round a loop
 * without meeting another, as only an irreducible one allows, some uses still get that value. So
 * values go through volatile variables, wherever a label or a barrier precedes their use. */
void demote_values(Module *m, const Function *function);

#endif
