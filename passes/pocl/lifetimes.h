/* Which loaded values are used up before their memory can change, so that PoCL may repeat the load
 * wherever it likes. It computes a value again from its operands, and theirs, in front of a use. */
#ifndef SPVL_LIFETIMES_H
#define SPVL_LIFETIMES_H

#include "analysis/effects.h"

typedef struct Lifetimes {
    Module *m;
    Memory unfenced; /* which the optimizer takes a barrier not to touch */
    IdMap ends;      /* by value: the offset of the last use that may compute it again */
    IdMap used_up;
    const Function *function; /* the last one that was asked about */
    bool is_misordered;       /* it uses a value from further on, which only a phi may */
} Lifetimes;

/* Whether it is one of OpenCL's vload, whose pointer is `arg[3]`. */
bool reads_through_pointer(const Module *m, const Inst *inst);

Lifetimes lifetimes_create(Module *m);

/* For a load, a copy or a vload. Ask about one function after another. */
bool is_used_up(Lifetimes *lifetimes, const Function *function, const Inst *read);

#endif
