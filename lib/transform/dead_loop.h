/* PoCL has a second way to run a work-group, slower but free of its bugs with conditional barriers.
 * It takes that one for a kernel that has a barrier in a loop with two exits. */
#ifndef SPVL_DEAD_LOOP_H
#define SPVL_DEAD_LOOP_H

#include "ir/module.h"

/* Starts each kernel that is or calls a marked function with such a loop, never entered. */
void add_dead_loops(Module *m, IdMap *marked);
bool has_dead_loop(Module *m, const Function *kernel);

#endif
