/* Intel's CPU runtime moves a condition that a loop does not change out of it, and makes two loops.
 * If the condition diverges, that is the shape of divergent-join: all work-items get the uniform
 * values of one side. A condition that seems to change in each iteration stays where it is. */
#include "analysis/uniformity.h"
#include "intel_cpu/outcomes.h"
#include "intel_cpu/variance.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

enum { MAX_PARTS_DEPTH = 4 };

/* The optimizer repeats a loop's early exit test in front of it, where an outer loop may not change
 * it. */
static bool may_be_hoisted(const Variance *v, const Function *function, uint32_t block,
                           const Inst *choice, Id condition)
{
    const Cfg *cfg = cfg_of(v->m, function);
    const Loop *loop = cfg->loops->innermost[block];
    bool is_early_exit =
        op(choice) != SpvOpSelect && is_exiting(cfg, block) && loop->latch != block;
    return may_be_invariant(v, function, loop, condition) ||
           (is_early_exit && may_be_invariant(v, function, loop->parent, condition));
}

/* It also moves out one operand of `&&` or `||`. */
static bool has_fixed_part(const Variance *v, const Function *function, uint32_t block,
                           const Inst *choice, Id condition, int depth)
{
    const Inst *inst = def(v->m, condition);
    if (may_be_hoisted(v, function, block, choice, condition))
        return may_diverge(v->m, condition);
    return depth && (op(inst) == SpvOpLogicalAnd || op(inst) == SpvOpLogicalOr) &&
           (has_fixed_part(v, function, block, choice, inst->arg[0], depth - 1) ||
            has_fixed_part(v, function, block, choice, inst->arg[1], depth - 1));
}

typedef enum { SAFE = 0, SPARED = 1, PINNED = 2 } Verdict;

static Verdict pin_choice(const Variance *v, Outcomes *outcomes, const Function *function,
                          uint32_t block, const Inst *choice)
{
    Module *m = v->m;
    uint32_t at = op(choice) == SpvOpSelect ? SELECT_CONDITION : BRANCH_TEST;
    Id condition = word(choice, at), type = type_of(m, condition);
    if (is_vector(m, type) ||
        !has_fixed_part(v, function, block, choice, condition, MAX_PARTS_DEPTH))
        return SAFE;
    if (!id_get(&v->runs_in_a_loop, function->begin->id) &&
        only_feeds_divergent_values(outcomes, function, block, choice))
        return op(choice) == SpvOpSelect ? SAFE : SPARED;
    cursor_before(m, choice);
    condition = flip_by(m, condition, changing_zero(v, function));
    edit_operands(m, choice)[at] = condition;
    report_rewrite(m, choice);
    return PINNED;
}

/* Returns the verdicts that occur. */
static uint32_t pin_choices(Module *m)
{
    uint32_t verdicts = 0;
    Variance v = find_variance(m);
    Outcomes outcomes = outcomes_create(m);
    FOR_EACH_FUNCTION (function, m) {
        const Cfg *cfg = may_iterate(&v, function) ? cfg_of(m, function) : NULL;
        for (uint32_t block = 0; cfg && block < cfg->count; block++) {
            if (!cfg->loops->innermost[block] && !id_get(&v.runs_in_a_loop, function->begin->id))
                continue;
            FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
                if (op(inst) == SpvOpSelect || is_a(inst, OP_CONDITIONAL_BRANCH))
                    verdicts |= pin_choice(&v, &outcomes, function, block, inst);
            }
        }
    }
    return verdicts;
}

/* An `if` that was spared for having no effects has one once a select in it is pinned. */
static void pin_invariant_choices(Module *m)
{
    if (pin_choices(m) == (SPARED | PINNED) && commit(m))
        pin_choices(m);
}

const Rule invariant_choice_rule = {
    NAMED("invariant-choice"),
    .run = pin_invariant_choices,
    .summary = "keep a work-item's fixed choice inside its loop",
    .explanation =
        "Where a loop branches or selects by a condition that differs among work-items but not "
        "between iterations, Intel's CPU runtime can give every work-item the first one's result. "
        "The condition is made to look as if it changed in each iteration.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "all work-items get the first one's result of a choice in a loop",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
