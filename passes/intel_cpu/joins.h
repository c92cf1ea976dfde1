/* The blocks that several branches lead to, of which some may diverge. */
#ifndef SPVL_JOINS_H
#define SPVL_JOINS_H

#include "analysis/cfg.h"

typedef struct MixedJoins {
    Numbers branches;               /* that lead to such a block, or to such a branch */
    const bool *decides_on_barrier; /* by block; null if there is no such join */
} MixedJoins;

MixedJoins find_mixed_joins(Module *m, Cfg *cfg);

#endif
