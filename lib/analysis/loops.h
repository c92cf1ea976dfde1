/* Where the loops are, without a control flow graph. */
#ifndef SPVL_LOOPS_H
#define SPVL_LOOPS_H

#include "analysis/effects.h"

/* The word offsets between which a function's own loops lie. Zero if it has none. */
typedef struct LoopSpan {
    uint32_t first, last;
} LoopSpan;

LoopSpan loop_span(Module *m, const Function *function);

enum { IS_DIVIDED = 1, HAS_CUTS = 2 /* an instruction of its own divides() it */ };

/* PoCL divides a kernel at its barriers, and at loops, where it adds barriers of its own. These are
 * the functions that hold either, themselves or in a callee, by id. */
const IdMap *divided_functions(Module *m);

/* Whether an instruction waits, or calls one of those functions. */
static inline bool divides(const IdMap *divided, const Inst *inst)
{
    return is_wait(divided, inst);
}

#endif
