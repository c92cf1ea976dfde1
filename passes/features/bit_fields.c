/* The three bit field instructions of SPV_KHR_bit_instructions, as shifts. */
#include "features/declarations.h"
#include "features/formulas.h"
#include "rule.h"

static const Feature bit_instructions = {{SpvCapabilityBitInstructions},
                                         {"SPV_KHR_bit_instructions"}};

static void lower_bit_fields(Module *m)
{
    lower_each(m, SpvOpBitFieldInsert, expand_bit_field);
    lower_each(m, SpvOpBitFieldSExtract, expand_bit_field);
    lower_each(m, SpvOpBitFieldUExtract, expand_bit_field);
    if (!has_op(m, SpvOpBitReverse))
        drop_feature(m, &bit_instructions);
}

const Rule bit_fields_rule = {
    NAMED_FEATURE("bit-fields"),
    .run = lower_bit_fields,
    .summary = "insert and extract bit fields with shifts",
    .explanation = "Drivers without cl_khr_extended_bit_ops refuse OpBitFieldInsert, "
                   "OpBitFieldSExtract and OpBitFieldUExtract. Each becomes shifts and masks.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`unsupported capability 6025`, or `Cannot find symbol` with `bitfield_extract`",
    .needless_with = "cl_khr_extended_bit_ops",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 and 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "25.0 crashes", .absent_in = RUSTICL_26_1},
};
