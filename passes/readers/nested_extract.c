/* Readers turn a whole index list into LLVM's extractvalue, which cannot enter a vector. */
#include "rule.h"
#include "transform/lower.h"

static Id split_extract(Module *m, const Inst *inst)
{
    uint32_t last = arg_count(inst) - 1;
    if (last < 2)
        return 0;
    Id type = type_of(m, inst->arg[0]);
    for (uint32_t i = 1; i < last; i++)
        type = member_type(m, type, inst->arg[i]);
    if (!is_vector(m, type))
        return 0;
    return extract(m, emit_words(m, SpvOpCompositeExtract, type, inst->arg, last), inst->arg[last]);
}

static void split_vector_extracts(Module *m)
{
    if (has_op(m, SpvOpTypeStruct) || has_op(m, SpvOpTypeArray))
        lower_each(m, SpvOpCompositeExtract, split_extract);
}

const Rule nested_extract_rule = {
    NAMED("nested-extract"),
    .run = split_vector_extracts,
    .summary = "extract a vector before its lane",
    .explanation = "Every driver fails on an OpCompositeExtract whose indices pass through a "
                   "struct or array into a vector. The vector is extracted first, then the lane.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "a crash in `llvm::Value::setName`",
    .needs[INTEL_CPU] = {.evidence = "crashes 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "crashes IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
