/* Some drivers round to nearest whatever a conversion to half asks for. */
#include "features/promotion.h"
#include "features/retype.h"
#include "features/small_floats.h"
#include "rule.h"

static void lower_roundings(Module *m)
{
    static const uint16_t conversions[] = {SpvOpFConvert, SpvOpConvertSToF, SpvOpConvertUToF};
    if (!declares_half(m))
        return;
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        FOR_EACH_OP (inst, m, conversions[i]) {
            if (is_half(m, inst->type) && rounding_mode(m, inst, UINT32_MAX) != UINT32_MAX)
                promote_if_half(m, inst);
        }
    }
}

const Rule half_rounding_rule = {
    NAMED_FEATURE("half-rounding"),
    .run = lower_roundings,
    .summary = "round to half with vstore_half",
    .explanation = "Some drivers get a conversion to half wrong if it has a rounding mode. It goes "
                   "through float, and vstore_half_r does the rounding.",
    .effects = SPVL_WRONG_RESULTS | SPVL_REFUSAL,
    .symptom = "`convert_half_rtz` rounds to nearest, or gives a NaN for a large double",
    .loses = "a device's own rounding to half",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2023.2 and 2024.2.1",
                         .absent_in = NEWER_CPUS},
    .needs[POCL] = {.evidence = "5.0 to 7.1 fail to link"},
    .needs[RUSTICL] = {.evidence = "wrong results on 25.0 and 26.1"},
};
