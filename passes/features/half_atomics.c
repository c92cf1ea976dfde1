/* What narrow-atomics has not taken: for a driver that has 16-bit integer atomics. rusticl drops an
 * access that passes the end of local memory, so the word around a half will not do there. */
#include "features/atomics.h"
#include "rule.h"

static void lower_halves(Module *m)
{
    lower_float_atomics(m, 16);
}

const Rule half_atomics_rule = {
    NAMED_FEATURE("half-atomics"),
    .run = lower_halves,
    .summary = "do atomics on half as compare-exchange loops",
    .explanation =
        "An atomic addition, minimum or maximum of halves becomes a loop that computes the "
        "new value and exchanges its 16 bits, until no other work-item came between.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`unsupported capability 6095`, or `Cannot select` with `trunc to f16`",
    .loses = "a device's own atomics on half",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 crash on llvmpipe"},
};
