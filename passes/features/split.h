/* Keeps each 128-bit integer as an array of two words, the low one first, and each vector of them
 * as an array of those. That has the size and the alignment that LLVM gives the type in SPIR-V. */
#ifndef SPVL_SPLIT_H
#define SPVL_SPLIT_H

#include "ir/module.h"

/* Commits, or reports why not and returns false. */
bool split_integers(Module *m);

#endif
