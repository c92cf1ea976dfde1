/* The dot products of SPV_KHR_integer_dot_product, lane by lane. */
#include "features/declarations.h"
#include "features/dots.h"
#include "rule.h"

static const Feature integer_dot = {{SpvCapabilityDotProduct, SpvCapabilityDotProductInputAll,
                                     SpvCapabilityDotProductInput4x8Bit,
                                     SpvCapabilityDotProductInput4x8BitPacked},
                                    {"SPV_KHR_integer_dot_product"}};

static void lower_dots(Module *m)
{
    lower_each_dot(m, expand_dot);
    drop_feature(m, &integer_dot);
}

const Rule integer_dot_rule = {
    NAMED_FEATURE("integer-dot"),
    .run = lower_dots,
    .summary = "expand integer dot products",
    .explanation = "Drivers without cl_khr_integer_dot_product refuse OpSDot, OpUDot, OpSUDot and "
                   "their saturating forms. Each becomes a sum of products.",
    .effects = SPVL_REFUSAL,
    .symptom = "`unsupported capability 6019`, or `Cannot find symbol` with `__spirv_UDotKHR`",
    .loses = "a device's own dot product instruction",
    .needless_with = "cl_khr_integer_dot_product",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 and 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
};
