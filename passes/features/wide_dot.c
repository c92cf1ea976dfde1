/* cl_khr_integer_dot_product promises four bytes and a 32-bit result. SPIR-V allows any vector. */
#include "features/declarations.h"
#include "features/dots.h"
#include "ir/features.h"
#include "rule.h"

static const Feature any_input = {.capabilities = {SpvCapabilityDotProductInputAll}};

static Id lower_wide(Module *m, const Inst *inst)
{
    Id type = type_of(m, optional_word(inst, 3));
    bool has_bytes = !is_vector(m, type) || (lane_count(m, type) == 4 && int_width(m, type) == 8);
    if (!has_bytes || int_width(m, inst->type) != 32)
        return expand_dot(m, inst);
    if (is_vector(m, type) && has_capability(m, SpvCapabilityDotProductInputAll))
        add_capability(m, SpvCapabilityDotProductInput4x8Bit);
    return 0;
}

static void lower_wide_dots(Module *m)
{
    lower_each_dot(m, lower_wide);
    drop_feature(m, &any_input);
}

const Rule wide_dot_rule = {
    NAMED_FEATURE("wide-dot"),
    .run = lower_wide_dots,
    .summary = "expand integer dot products other than of four bytes",
    .explanation = "Drivers that have integer dot products lack some that are not from four bytes "
                   "to 32 bits. Each of those becomes a sum of products.",
    .effects = SPVL_REFUSAL,
    .symptom = "`unsupported capability 6016`, or an `undefined reference` to a name with `DotKHR` "
               "or `DotAccSatKHR`",
    .needs[INTEL_CPU] = {.evidence = "2023.2 to 2026.2.0 refuse the capability"},
    .needs[INTEL_GPU] = {.evidence = "IGC 1.0.12504, 1.0.17791 and 2.40 refuse a 64-bit result"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
};
