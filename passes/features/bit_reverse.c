/* OpBitReverse, as swaps of ever smaller groups of bits. */
#include "features/formulas.h"
#include "rule.h"

static Id lower_reverse(Module *m, const Inst *inst)
{
    Id value = inst->arg[0];
    if (!int_width(m, inst->type) || type_of(m, value) != inst->type)
        malformed(m, inst, "does not take and give one type of integer");
    if (!is_opencl_number(m, inst->type))
        return decline(m, inst, "OpenCL has no integer of this width");
    uint64_t lower_groups = UINT64_MAX;
    for (uint32_t group = width_of(m, value) / 2; group; group /= 2) {
        lower_groups ^= lower_groups << group;
        Id up = shift_left(m, binary_with(m, SpvOpBitwiseAnd, value, lower_groups), group);
        Id down = binary_with(m, SpvOpBitwiseAnd, shift_right(m, value, group), lower_groups);
        value = binary(m, SpvOpBitwiseOr, up, down);
    }
    return value;
}

static void lower_reversals(Module *m)
{
    lower_each(m, SpvOpBitReverse, lower_reverse);
}

const Rule bit_reverse_rule = {
    NAMED_FEATURE("bit-reverse"),
    .run = lower_reversals,
    .summary = "reverse bits with shifts",
    .explanation = "Some drivers refuse OpBitReverse. The halves of the value are swapped, then "
                   "the halves of those, down to single bits.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`unsupported capability 6025`",
    .advice = "reverse an integer of 8, 16, 32 or 64 bits",
    .needless_with = "cl_khr_extended_bit_ops",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 and 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[RUSTICL] = {.evidence = "25.0 crashes", .absent_in = RUSTICL_26_1},
};
