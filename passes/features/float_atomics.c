/* For drivers whose own atomic arithmetic on float never ends. */
#include "features/atomics.h"
#include "rule.h"

static void lower_floats(Module *m)
{
    lower_float_atomics(m, 32);
}

const Rule float_atomics_rule = {
    NAMED_FEATURE("float-atomics"),
    .run = lower_floats,
    .summary = "do atomics on float as compare-exchange loops",
    .explanation =
        "An atomic addition, minimum or maximum of floats becomes a loop that computes the "
        "new value and exchanges its 32 bits, until no other work-item came between.",
    .effects = SPVL_HANG,
    .symptom = "a kernel with an atomic maximum of floats never ends",
    .loses = "a device's own atomics on float",
    .needless_with = "cl_ext_float_atomics",
    .needs[POCL] = {.evidence = "5.0 and 6.0 never end a maximum",
                    .absent_in = POCL_7_1,
                    .overclaimed_in = POCL_BEFORE_7},
};
