/* Integers of any width up to 128 bits, in the widths that OpenCL has. */
#include "features/declarations.h"
#include "features/split.h"
#include "features/widen.h"
#include "ir/types.h"
#include "rule.h"
#include "transform/report.h"

static const Feature any_width = {{SpvCapabilityArbitraryPrecisionIntegersINTEL, CAPABILITY_INT4},
                                  {"SPV_INTEL_arbitrary_precision_integers",
                                   "SPV_ALTERA_arbitrary_precision_integers", "SPV_INTEL_int4"}};

static void lower_odd_integers(Module *m)
{
    bool has_odd = false;
    FOR_EACH_OP (type, m, SpvOpTypeInt) {
        uint32_t width = word(type, TYPE_INT_WIDTH);
        if (!width || width > 128) {
            report_left(m, type, "no rule splits integers of %u bits", width);
            return;
        }
        has_odd |= !is_opencl_number(m, word(type, TYPE_INT_RESULT));
    }
    if (!has_odd || (widen_integers(m) && split_integers(m)))
        drop_feature(m, &any_width);
}

const Rule odd_integers_rule = {
    NAMED_FEATURE("odd-integers"),
    .run = lower_odd_integers,
    .summary = "widen or split integers of odd widths, up to 128 bits",
    .explanation = "Drivers refuse, crash on or miscompile integers of other widths than 8, 16, 32 "
                   "and 64 bits. Each is kept in the next of those, or in two words. Sizes and "
                   "offsets in memory stay, and a store touches only the value's own bytes.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom =
        "`Attempt to redefine function`, a crash or a wrong result, with `_BitInt` or `__int128`",
    .advice = "use integers of 8, 16, 32 or 64 bits there",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2023.2 to 2026.2.0, and crashes"},
    .needs[INTEL_GPU] = {.evidence = "crashes IGC 1.0.12504 and 2.40; 1.0.17791 refuses some"},
    .needs[POCL] = {.evidence = "wrong results on 5.0 to 7.1, and crashes"},
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
