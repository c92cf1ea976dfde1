/* Keeps each integer of an odd width in the next of 8, 16, 32, 64 and 128 bits: its container. The
 * bits above the width hold anything, so they are set only for the instructions that read them. */
#ifndef SPVL_WIDEN_H
#define SPVL_WIDEN_H

#include "ir/module.h"

/* Commits, or reports why not and returns false. */
bool widen_integers(Module *m);

#endif
