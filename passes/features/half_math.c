/* PoCL computes with half, as LLVM does that for it, but its library has no function on half. */
#include "features/promotion.h"
#include "features/retype.h"
#include "rule.h"

/* What readers turn into a call. They do so with a conversion only for a vector or a decoration. */
static const uint16_t calls[] = {
    SpvOpExtInst,   SpvOpDot,        SpvOpIsNan,     SpvOpIsInf,         SpvOpIsFinite,
    SpvOpIsNormal,  SpvOpSignBitSet, SpvOpOrdered,   SpvOpUnordered,     SpvOpLessOrGreater,
    SpvOpGroupFAdd, SpvOpGroupFMin,  SpvOpGroupFMax, SpvOpGroupBroadcast};
static const uint16_t conversions[] = {SpvOpFConvert, SpvOpConvertFToS, SpvOpConvertFToU,
                                       SpvOpConvertSToF, SpvOpConvertUToF};

static void lower_half_math(Module *m)
{
    if (!declares_half(m))
        return;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        FOR_EACH_OP (inst, m, calls[i])
            promote_if_half(m, inst);
    }
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        FOR_EACH_OP (inst, m, conversions[i]) {
            if (is_vector(m, inst->type) || is_saturated(m, inst) ||
                rounding_mode(m, inst, UINT32_MAX) != UINT32_MAX)
                promote_if_half(m, inst);
        }
    }
}

const Rule half_math_rule = {
    NAMED_FEATURE("half-math"),
    .run = lower_half_math,
    .summary = "compute built-in functions of half in float",
    .explanation = "A driver without cl_khr_fp16 has no built-in function on half, and fails to "
                   "link. The float function is called, and its result is rounded.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Cannot find symbol` with a name that has `Dh`, such as `_Z8copysignDhDh`",
    .loses = "a device's own half functions",
    .needless_with = "cl_khr_fp16",
    .needs[INTEL_CPU] = {.evidence = "2023.2 lacks some", .absent_in = CPU_2024_2 | NEWER_CPUS},
    .needs[POCL] = {.evidence = "5.0 to 7.1 fail to link"},
};
