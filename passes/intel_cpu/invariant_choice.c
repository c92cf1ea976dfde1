/* Intel's CPU runtime moves a condition that a loop does not change out of it, and makes two
 * loops. If work-items differ in that condition and each loop yields a value that they share, it
 * gives all of them the first one's. A condition that it must read anew each turn stays put. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/loops.h"
#include "analysis/pointers.h"
#include "analysis/uniformity.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

/* Most conditions test a loop's own counter, and this spares following them. */
static bool tests_phi(const Module *m, Id value, int depth)
{
    const Inst *inst = def(m, value);
    if (!depth || op(inst) < SpvOpConvertFToU || op(inst) > SpvOpBitCount)
        return op(inst) == SpvOpPhi;
    return tests_phi(m, inst->arg[0], depth - 1) ||
           (arg_count(inst) > 1 && tests_phi(m, inst->arg[1], depth - 1));
}

static bool is_shared(Module *m, Id value)
{
    return !(variation_of(m, value) & DIVERGENT);
}

/* Whether the code at a branch's target merges, or stores in a variable, a shared value. */
static bool sets_shared_value(Module *m, Id label)
{
    enum { MAX_LOOK = 64 };
    const Inst *inst = def(m, label);
    for (int i = 0; i < MAX_LOOK && find_function(m, inst); i++) {
        if (op(inst) == SpvOpPhi && is_shared(m, inst->id))
            return true;
        if (op(inst) == SpvOpStore &&
            pointer_storage(m, word(inst, 1)) == SpvStorageClassFunction &&
            is_shared(m, pointer_origin(m, word(inst, 1))))
            return true;
        if (op(inst) > SpvOpBranch && op(inst) <= SpvOpUnreachable)
            break;
        inst = op(inst) == SpvOpBranch ? def(m, word(inst, 1)) : next_inst(inst);
    }
    return false;
}

static bool chooses_shared_value(Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpSelect)
        return is_shared(m, inst->id);
    return sets_shared_value(m, word(inst, 2)) || sets_shared_value(m, word(inst, 3));
}

/* The word that holds the condition, if this is a choice that the driver gets wrong in a loop. */
static uint32_t find_bad_condition(Module *m, const Inst *inst)
{
    if (op(inst) != SpvOpSelect && op(inst) != SpvOpBranchConditional)
        return 0;
    uint32_t at = op(inst) == SpvOpSelect ? 3 : 1;
    Id condition = word(inst, at);
    bool is_bad = !tests_phi(m, condition, 3) && is_scalar_bool(m, condition) &&
                  (variation_of(m, condition) & (DIVERGENT | CHANGING)) == DIVERGENT &&
                  chooses_shared_value(m, inst);
    return is_bad ? at : 0;
}

static void pin_invariant_choices(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        LoopSpan span = loop_span(m, function);
        if (!span.last || !may_run(m, function))
            continue;
        const bool *is_in_loop = NULL;
        for (const Inst *inst = inst_at(m, span.first); inst <= inst_at(m, span.last);
             inst = next_inst(inst)) {
            uint32_t at = find_bad_condition(m, inst);
            if (!at)
                continue;
            Cfg *cfg = cfg_of(m, function);
            if (!is_in_loop)
                is_in_loop = find_blocks_in_loops(m, cfg);
            if (is_in_loop[block_of(cfg, inst)]) {
                uint32_t *copy = edit_operands(m, inst);
                cursor_before(m, inst);
                copy[at] = binary(m, SpvOpLogicalNotEqual, copy[at], hidden_false_anew(m));
                report_rewrite(m, inst);
            }
        }
    }
}

const Rule invariant_choice_rule = {
    NAMED("invariant-choice"),
    .run = pin_invariant_choices,
    .summary = "keep a work-item's fixed choice inside its loop",
    .explanation =
        "Where a loop chooses between values that all work-items share, by a condition that "
        "differs among them but not between turns, Intel's CPU runtime gives every work-item the "
        "first one's result. The condition is made to look as if it changed on each turn.",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
