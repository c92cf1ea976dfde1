/* Readers take OpCompositeConstruct only from constants, one for each member. */
#include "rule.h"
#include "transform/lower.h"

static bool is_readable(const Module *m, const Inst *inst)
{
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        if (!is_constant(m, inst->arg[i]))
            return false;
    }
    return arg_count(inst) == member_count(m, inst->type);
}

static Id lower_construct(Module *m, const Inst *inst)
{
    bool makes_vector = is_vector(m, inst->type);
    if (!(makes_vector || is_aggregate(m, inst->type)) || !arg_count(inst) || is_readable(m, inst))
        return 0;

    Id whole = undef(m, inst->type);
    uint32_t position = 0;
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        Id part = inst->arg[i], type = type_of(m, part);
        if (!makes_vector || !is_vector(m, type)) {
            whole = insert(m, whole, position++, part);
            continue;
        }
        for (uint32_t lane = 0; lane < lane_count(m, type); lane++)
            whole = insert(m, whole, position++, extract(m, part, lane));
    }
    return whole;
}

static void lower_composite_construct(Module *m)
{
    lower_each(m, SpvOpCompositeConstruct, lower_construct);
}

const Rule composite_construct_rule = {
    NAMED("composite-construct"),
    .run = lower_composite_construct,
    .summary = "build composites with inserts",
    .explanation = "Readers take OpCompositeConstruct only from constants, one for each member. "
                   "With run-time values or shorter vectors it becomes a series of inserts.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Invalid record` or `Invalid insertelement operands`",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "IGC 2.40 makes ill-typed IR of a shorter vector"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
