/* An insert with several indices becomes a walk down to the innermost composite, and one insert
 * for each level on the way back up. */
#include "rule.h"
#include "transform/lower.h"

static Id flatten_insert(Module *m, const Inst *inst)
{
    const uint32_t *indices = inst->arg + 2;
    uint32_t depth = arg_count(inst) - 2;
    if (depth < 2)
        return 0;

    Id *levels = NEW(&m->scratch, Id, depth);
    levels[0] = inst->arg[1];
    for (uint32_t i = 1; i < depth; i++)
        levels[i] = extract(m, levels[i - 1], indices[i - 1]);
    Id value = inst->arg[0];
    while (depth--)
        value = insert(m, levels[depth], indices[depth], value);
    return value;
}

static void flatten_inserts(Module *m)
{
    if (has_op(m, SpvOpTypeStruct) || has_op(m, SpvOpTypeArray))
        lower_each(m, SpvOpCompositeInsert, flatten_insert);
}

const Rule nested_insert_rule = {
    NAMED("nested-insert"),
    .run = flatten_inserts,
    .summary = "insert one level at a time",
    .explanation =
        "An OpCompositeInsert with several indices is refused where it enters a vector, and makes "
        "IGC lose a neighbouring member. It becomes one insert for each level.",
    .effects = SPVL_WRONG_RESULTS | SPVL_REFUSAL,
    .symptom = "`INSERTVAL: Invalid type` or `Invalid InsertValueInst operands`; on a GPU, a "
               "nested struct loses a member",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "the IR of IGC 1.0.12504, 1.0.17791 and 2.40 loses a member",
                         .link = IGC_ISSUE(378)},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
