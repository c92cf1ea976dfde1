/* Intel's CPU runtime moves a condition that a loop does not change out of it, and makes two loops.
 * If the condition diverges, that is the shape of divergent-join: all work-items get the uniform
 * values of one side. A condition that seems to change in each iteration stays where it is. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

typedef struct Search {
    Module *m;
    const Function *function;
    Cfg *cfg;
    const LoopTree *loops;
    HashMap is_stored_in; /* by pointer, and the header of the innermost loop */
    int steps_left;
} Search;

static void note_stores(Search *s)
{
    Module *m = s->m;
    for (uint32_t block = 0; block < s->cfg->count; block++) {
        const Loop *loop = s->loops->innermost[block];
        FOR_EACH_IN_BLOCK (inst, &s->cfg->items[block]) {
            if (loop && op(inst) == SpvOpStore)
                hash_set(&m->scratch, &s->is_stored_in,
                         pair_key(word(inst, STORE_POINTER), loop->header), true);
        }
    }
}

/* True only if a short search shows that the optimizer cannot move the value out of the loop. */
static bool varies_in(Search *s, const Loop *loop, Id value)
{
    Module *m = s->m;
    const Inst *inst = def(m, value);
    if (!is_inside(s->function, inst) || --s->steps_left < 0)
        return false;
    uint32_t block = block_of(s->cfg, inst);
    if (op(inst) == SpvOpFunctionParameter || !loop_contains(s->loops, loop, block))
        return false;
    if (is_volatile_load(inst) || (op(inst) == SpvOpPhi && block == loop->header))
        return true;
    if (op(inst) == SpvOpLoad &&
        hash_get(&s->is_stored_in, pair_key(word(inst, LOAD_POINTER), loop->header)))
        return true;
    if (op(inst) != SpvOpFunctionCall && memory_written(m, inst))
        return true;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        if (word_kind(m, inst, i) == WORD_ID && has_typed_result(def(m, word(inst, i))) &&
            varies_in(s, loop, word(inst, i)))
            return true;
    }
    return false;
}

static bool may_leave(Search *s, const Loop *loop, Id condition)
{
    enum { MAX_STEPS = 48 };
    s->steps_left = MAX_STEPS;
    return loop && !varies_in(s, loop, condition);
}

/* The optimizer repeats a loop's early exit test in front of it, where an outer loop may not change
 * it. */
static bool may_be_hoisted(Search *s, uint32_t block, const Inst *choice, Id condition)
{
    const Loop *loop = s->loops->innermost[block];
    bool is_early_exit =
        op(choice) != SpvOpSelect && is_exiting(s->cfg, block) && loop->latch != block;
    return may_leave(s, loop, condition) ||
           (is_early_exit && may_leave(s, loop->parent, condition));
}

static void pin_choice(Search *s, uint32_t block, const Inst *inst)
{
    Module *m = s->m;
    if (op(inst) != SpvOpSelect && !is_a(inst, OP_CONDITIONAL_BRANCH))
        return;
    uint32_t at = op(inst) == SpvOpSelect ? SELECT_CONDITION : BRANCH_TEST;
    Id condition = word(inst, at), type = type_of(m, condition);
    if (is_vector(m, type) || !may_be_hoisted(s, block, inst, condition) ||
        !may_diverge(m, condition))
        return;
    if (int_width(m, type) > 64) {
        report_left(m, inst, "the selector is wider than 64 bits");
        return;
    }
    cursor_before(m, inst);
    if (is_bool(m, type))
        condition = binary(m, SpvOpLogicalNotEqual, condition, hidden_false_anew(m));
    else
        condition = binary(m, SpvOpBitwiseXor, condition, load_hidden(m, constant(m, type, 0)));
    edit_operands(m, inst)[at] = condition;
    report_rewrite(m, inst);
}

static void pin_invariant_choices(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        if (!may_loop(m, function) || !may_run(m, function))
            continue;
        Cfg *cfg = cfg_of(m, function);
        Search s = {m, function, cfg, .loops = loop_tree(m, cfg)};
        note_stores(&s);
        for (uint32_t block = 0; block < cfg->count; block++) {
            if (!s.loops->innermost[block])
                continue;
            FOR_EACH_IN_BLOCK (inst, &cfg->items[block])
                pin_choice(&s, block, inst);
        }
    }
}

const Rule invariant_choice_rule = {
    NAMED("invariant-choice"),
    .run = pin_invariant_choices,
    .summary = "keep a work-item's fixed choice inside its loop",
    .explanation =
        "Where a loop branches or selects by a condition that differs among work-items but not "
        "between iterations, Intel's CPU runtime can give every work-item the first one's result. "
        "The condition is made to look as if it changed in each iteration.",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
