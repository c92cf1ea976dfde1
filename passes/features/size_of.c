/* OpSizeOf has been in SPIR-V since 1.1, and no reader has it. */
#include "rule.h"
#include "transform/lower.h"

static Id lower_size_of(Module *m, const Inst *inst)
{
    Id type = pointee(m, type_of(m, word(inst, SIZE_OF_POINTER)));
    if (!type || !int_width(m, inst->type) || is_vector(m, inst->type))
        malformed(m, inst, "does not take a typed pointer and give an integer");
    return resize_unsigned(m, size_of(m, type), int_width(m, inst->type));
}

static void lower_sizes(Module *m)
{
    lower_each(m, SpvOpSizeOf, lower_size_of);
}

const Rule size_of_rule = {
    NAMED_FEATURE("size-of"),
    .run = lower_sizes,
    .summary = "write OpSizeOf as the size",
    .explanation = "No driver reads OpSizeOf. It becomes a constant, or the distance between two "
                   "elements of an array where only the driver knows the layout.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "the driver's SPIR-V reader crashes on a module with OpSizeOf",
    .needs[INTEL_CPU] = {.evidence = "refused by or crashes 2023.2 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by or crashes IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "25.0 crashes, and 26.1 refuses it"},
};
