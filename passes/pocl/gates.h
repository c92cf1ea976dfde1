/* A gate is an `if` around a loop, with no `else`, that is always true and seems to diverge. PoCL
 * trusts no block behind it, and trusts the code after the loop again. */
#ifndef SPVL_GATES_H
#define SPVL_GATES_H

#include "ir/module.h"

/* Gives a gate to each outermost loop that has a marked block, and reports it. Does nothing and
 * returns false unless that covers all of them. */
bool put_behind_gates(Module *m, const Function *function, const bool *marks);

#endif
