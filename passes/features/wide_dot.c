/* cl_khr_integer_dot_product promises four bytes and a 32-bit result. SPIR-V allows any vector. */
#include "features/dots.h"
#include "rule.h"

static Id lower_wide(Module *m, const Inst *inst)
{
    Id type = type_of(m, optional_word(inst, 3));
    bool has_bytes = !is_vector(m, type) || (lane_count(m, type) == 4 && int_width(m, type) == 8);
    return has_bytes && int_width(m, inst->type) == 32 ? 0 : expand_dot(m, inst);
}

static void lower_wide_dots(Module *m)
{
    lower_each_dot(m, lower_wide);
}

const Rule wide_dot_rule = {
    NAMED_FEATURE("wide-dot"),
    .run = lower_wide_dots,
    .summary = "expand integer dot products other than of four bytes",
    .explanation = "Drivers that have integer dot products lack some that are not from four bytes "
                   "to 32 bits. Each of those becomes a sum of products.",
    .effects = SPVL_REFUSAL,
    .symptom = "`undefined reference` to a name with `DotKHR` or `DotAccSatKHR`",
    .needs[INTEL_CPU] = {.evidence = "2023.2 to 2026.2.0 refuse two 16-bit lanes"},
    .needs[INTEL_GPU] = {.evidence = "IGC 1.0.12504, 1.0.17791 and 2.40 refuse a 64-bit result"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
};
