/* Most drivers have atomics on words of 32 and 64 bits only. */
#include "features/atomics.h"
#include "features/formulas.h"
#include "rule.h"

static bool lower_narrow(Module *m, const Atomic *atomic, Id *result)
{
    uint32_t width = number_width(m, atomic->type);
    if (width != 8 && width != 16)
        return false;
    if (is_vector(m, atomic->type))
        return decline(m, atomic->inst, "the atomic is on a vector");
    *result = emit_exchange_loop(m, atomic, 32);
    return true;
}

static void lower_narrow_atomics(Module *m)
{
    lower_each_atomic(m, lower_narrow);
    drop_atomic_features(m, 16);
}

const Rule narrow_atomics_rule = {
    NAMED_FEATURE("narrow-atomics"),
    .run = lower_narrow_atomics,
    .summary = "do atomics on 8 and 16 bits in the word around them",
    .explanation = "Drivers lack atomics on half, bfloat16 and small integers. Each becomes a "
                   "compare-exchange loop on the aligned 32-bit word that holds the value.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Symbols not found` or `Cannot find symbol`, with an atomic on char, short or half",
    .advice = "use one atomic for each lane",
    .loses = "a device's own 16-bit atomics",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
};
