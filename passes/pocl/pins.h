/* Ways to keep PoCL from repeating a read after a barrier. It repeats nothing volatile, no call,
 * and no operand of a call. */
#ifndef SPVL_PINS_H
#define SPVL_PINS_H

#include "ir/module.h"

typedef struct Pins {
    Module *m;
    IdMap is_pinned;          /* by value */
    bool has_indexed_private; /* which keeps all that the pointer may point at in memory */
} Pins;

Pins find_pins(Module *m);

/* Takes a load, a copy or one of OpenCL's vload. False if it is pinned already. */
bool pin(Pins *pins, const Inst *read);

#endif
