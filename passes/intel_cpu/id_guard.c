/* Intel's CPU runtime turns a test of the global or local id that guards a whole kernel into the
 * bounds of its loop over work-items. It solves some tests wrongly. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/symbols.h"
#include "intel_cpu/id_tests.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/hide.h"
#include "transform/report.h"

enum { MAX_STEPS_TO_RETURN = 96 };

typedef struct Guards {
    IdMap has_barrier; /* by function */
    const Function *function;
    bool decides;
    const bool *opening; /* made on demand */
} Guards;

/* Calls and stores through unknown pointers get the benefit of the doubt: they may vanish. */
static bool has_effect(Module *m, const Inst *inst)
{
    Memory written = memory_written(m, inst);
    return written == LOCAL_MEMORY || written == GLOBAL_MEMORY || written == IMAGES;
}

/* What unoptimized code does to combine conditions and leave scopes. */
static bool is_bookkeeping(Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpLoad:
        return memory_behind(m, inst->arg[0]) & PRIVATE_MEMORY;
    case SpvOpStore:
        return !has_effect(m, inst);
    case SpvOpLabel:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpBitcast:
    case SpvOpUConvert:
    case SpvOpBitwiseAnd:
    case SpvOpLifetimeStop:
    case SpvOpSelectionMerge:
        return true;
    default:
        return is_a(inst, OP_LOGICAL | OP_INT_COMPARISON) || is_inert(m, inst);
    }
}

static const Inst *skip_bookkeeping(Module *m, Id label, int *steps)
{
    const Inst *inst = def(m, label);
    if (op(inst) != SpvOpLabel || !find_function(m, inst))
        malformed(m, inst, "is the target of a branch, but no block");
    while (is_bookkeeping(m, inst) && --*steps > 0)
        inst = next_inst(inst);
    return inst;
}

/* Whether one way out of a branch returns at once. Says yes if it runs out of `steps`. */
static bool can_return(Module *m, const Inst *branch, int *steps)
{
    FOR_EACH_TARGET (target, m, branch) {
        const Inst *inst = skip_bookkeeping(m, word(branch, target.at), steps);
        if (*steps <= 0 || is_return(inst) || can_return(m, inst, steps))
            return true;
    }
    return false;
}

/* Whether every way on from a label does. Says no if it runs out of `steps`. */
static bool must_return(Module *m, Id label, int *steps)
{
    const Inst *inst = skip_bookkeeping(m, label, steps);
    bool must = *steps > 0 && (is_return(inst) || is_a(inst, OP_BRANCH));
    FOR_EACH_TARGET (target, m, inst)
        must = must && must_return(m, word(inst, target.at), steps);
    return must;
}

/* `if (id >= n) return` makes n an upper bound, and those are safe. */
static bool has_huge_lower_bound(Module *m, IdTests *tests, const Inst *branch)
{
    Facts sides =
        op(branch) == SpvOpSwitch ? 0 : sides_above_huge_bound(tests, word(branch, BRANCH_TEST));
    int steps = MAX_STEPS_TO_RETURN;
    return (sides & TRUE_ABOVE &&
            !must_return(m, word(branch, BRANCH_CONDITIONAL_TRUE_LABEL), &steps)) ||
           (sides & FALSE_ABOVE &&
            !must_return(m, word(branch, BRANCH_CONDITIONAL_FALSE_LABEL), &steps));
}

/* The blocks of one function that some path runs through before any effect. */
static const bool *find_opening(Module *m, const Cfg *cfg)
{
    bool *effects = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block])
            effects[block] |= has_effect(m, inst);
    }
    bool *opening = NEW(&m->scratch, bool, cfg->count);
    opening[0] = !effects[0];
    spread_marks(m, cfg, opening, effects, FORWARDS);
    return opening;
}

static bool is_in_opening(Module *m, Guards *guards, const Inst *branch)
{
    const Cfg *cfg = cfg_of(m, guards->function);
    if (!guards->opening)
        guards->opening = find_opening(m, cfg);
    return guards->opening[block_of(cfg, branch)];
}

/* A function that returns a float or a vector decides nothing for its caller. The driver runs one
 * that has a barrier another way. */
static bool may_guard(Module *m, Guards *guards, const Inst *branch)
{
    const Function *function = function_of(m, branch);
    if (guards->function != function) {
        Id result = function->begin->type;
        guards->function = function;
        guards->decides = !float_width(m, result) && !is_vector(m, result) &&
                          may_run(m, function) &&
                          !id_get(&guards->has_barrier, function->begin->id);
        guards->opening = NULL;
    }
    bool tests_floats = is_a(def(m, word(branch, BRANCH_TEST)), OP_FLOAT_COMPARISON);
    int steps = MAX_STEPS_TO_RETURN;
    return guards->decides && !tests_floats && can_return(m, branch, &steps);
}

/* The vectorizer repeats a volatile load for each lane, which can double a short kernel's time. The
 * global size is never 0 while a work-item runs, and this driver does not know that. */
static void hide_guard(Module *m, const Inst *branch)
{
    if (op(branch) == SpvOpSwitch || !can_read_built_in(m, SpvBuiltInGlobalSize)) {
        hide_operands(m, branch, 1 << BRANCH_TEST);
        return;
    }
    uint32_t *copy = edit_operands(m, branch);
    cursor_before(m, branch);
    Id size = extract(m, read_built_in(m, SpvBuiltInGlobalSize), 0);
    Id never = compare(m, SpvOpIEqual, size, constant(m, type_of(m, size), 0));
    copy[BRANCH_TEST] = binary(m, SpvOpLogicalNotEqual, copy[BRANCH_TEST], never);
}

static void hide_wrapped_id_guards(Module *m)
{
    if (!declares_built_in(m, SpvBuiltInGlobalInvocationId) &&
        !declares_built_in(m, SpvBuiltInLocalInvocationId))
        return;
    Guards guards = {.has_barrier = id_map(m, &m->scratch)};
    FOR_EACH_OP (barrier, m, SpvOpControlBarrier)
        id_set(&guards.has_barrier, function_of(m, barrier)->begin->id, true);
    IdTests tests;
    start_id_tests(m, &tests);
    FOR_EACH_IN_CLASS (branch, m, OP_CONDITIONAL_BRANCH) {
        if (may_guard(m, &guards, branch) &&
            (tests_wrapped_id(&tests, branch) || has_huge_lower_bound(m, &tests, branch)) &&
            is_in_opening(m, &guards, branch)) {
            hide_guard(m, branch);
            report_rewrite(m, branch);
        }
    }
}

const Rule id_guard_rule = {
    NAMED("id-guard"),
    .run = hide_wrapped_id_guards,
    .summary = "hide a kernel's guard that the driver solves wrongly",
    .explanation =
        "Intel's CPU runtime turns a guard on an id into loop bounds, as if the id had not been "
        "masked, truncated or added to with overflow, and as if a lower bound were signed. The "
        "wrong work-items run. Such a guard is made opaque. A plain `if (i < n)` is left as it is.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH,
    .symptom = "the wrong work-items pass a guard such as `if ((id & 255) < n)`",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
