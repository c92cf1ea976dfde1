/* For drivers whose own atomic arithmetic on double crashes or never ends. */
#include "features/atomics.h"
#include "rule.h"

static void lower_doubles(Module *m)
{
    lower_float_atomics(m, 64);
}

const Rule double_atomics_rule = {
    NAMED_FEATURE("double-atomics"),
    .run = lower_doubles,
    .summary = "do atomics on double as compare-exchange loops",
    .explanation =
        "An atomic addition, minimum or maximum of doubles becomes a loop that computes the "
        "new value and exchanges its 64 bits, until no other work-item came between.",
    .effects = SPVL_CRASH | SPVL_HANG,
    .symptom = "`Cannot select` with `trunc to f64`, or a kernel with atomics on double never ends",
    .loses = "a device's own atomics on double",
    .needless_with = "cl_ext_float_atomics",
    .needs[POCL] = {.evidence = "5.0 and 6.0 never end a maximum",
                    .absent_in = POCL_7_1,
                    .overclaimed_in = POCL_BEFORE_7},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 crash on llvmpipe"},
};
