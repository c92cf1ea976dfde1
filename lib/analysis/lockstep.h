/* Where PoCL divides a kernel. It guesses which blocks all work-items run together, and adds
 * barriers to each loop there whose exit test they share. */
#ifndef SPVL_LOCKSTEP_H
#define SPVL_LOCKSTEP_H

#include "analysis/cfg.h"

/* What PoCL may make of a block. */
enum {
    TOGETHER = 1,
    PARTING = 2,    /* together, with a branch that may diverge */
    SHARED_TEST = 4 /* together, with the only exit test of a loop, which does not diverge */
};

/* What a function holds, itself or in a callee. A division is a barrier or a SHARED_TEST. */
enum {
    DIVISION = 1,
    CONDITIONAL_DIVISION = 2,
    SEQUEL = 4, /* another division, or a branch, after the first */
    LOOP_TOGETHER = 8,
    PARTED_LOOP = 16 /* which all may enter, and leave at different times */
};

typedef struct Lockstep {
    uint32_t contents;
    uint8_t *blocks; /* null if it is not divided, or is only called where work-items have parted */
} Lockstep;

Lockstep lockstep_of(Module *m, const Function *function);

#endif
