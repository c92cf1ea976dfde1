/* If a test is a constant on one path to its branch, the optimizer leads that path straight to the
 * target. That can make the shape of mixed-joins out of code that nests. */
#include "analysis/calls.h"
#include "analysis/flow.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "intel_cpu/outcomes.h"
#include "intel_cpu/scalar.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

enum {
    CONSTANT = 1, /* which is one on a path if a variable holds it */
    CONSTANT_IN_PHI = 2
};

/* Either operand may decide a logical operation. Another folds if the rest are constants. */
static void add_deciding_operands(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    uint32_t variable_count = 0;
    for (uint32_t i = 0; i < arg_count(inst); i++)
        variable_count += !is_constant(m, inst->arg[i]);
    if (variable_count > 1 && op(inst) != SpvOpLogicalAnd && op(inst) != SpvOpLogicalOr)
        return;
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        if (!is_constant(m, inst->arg[i]))
            flow_input(flow, id_node(m, inst->arg[i]));
    }
}

static bool merges_constant(const Module *m, const Inst *phi)
{
    for (uint32_t i = 0; i < arg_count(phi); i += 2) {
        if (is_constant(m, phi->arg[i]))
            return true;
    }
    return false;
}

/* A select has no paths, and a constant argument is one on every path of its call. */
static Inputs find_inputs(Flow *flow, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpPhi:
        return (Inputs){.own = merges_constant(flow->m, inst) ? CONSTANT_IN_PHI : 0};
    case SpvOpSelect:
        flow_input(flow, id_node(flow->m, word(inst, SELECT_CONDITION)));
        return (Inputs){.are_filtered = true};
    case SpvOpFunctionParameter:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
        return (Inputs){.are_filtered = true};
    default:
        if (is_a(inst, OP_ARITHMETIC))
            add_deciding_operands(flow, inst);
        return (Inputs){.own = is_a(inst, OP_CONSTANT) ? CONSTANT : 0};
    }
}

/* The optimizer would also thread through a flipped boolean, so that is compared as a number. */
static void hide_test(Module *m, const Inst *branch)
{
    cursor_before(m, branch);
    Id test = word(branch, BRANCH_TEST), zero = opaque_zero(m), type = type_of(m, zero);
    if (is_scalar_bool(m, test))
        test = compare(m, SpvOpINotEqual,
                       choose(m, test, constant(m, type, 1), constant(m, type, 0)), zero);
    else
        test = flip_by(m, test, zero);
    edit_operands(m, branch)[BRANCH_TEST] = test;
    report_rewrite(m, branch);
}

/* Those are the matter of mixed-exits and invariant-choice. */
static bool is_exit_or_choice_of_loop(Module *m, const Function *function, const Inst *branch)
{
    if (!may_loop(m, function))
        return false;
    Cfg *cfg = cfg_of(m, function);
    uint32_t block = block_of(cfg, branch);
    return loop_tree(m, cfg)->innermost[block] &&
           (is_exiting(cfg, block) || join_of_plain_if(m, cfg, block));
}

static void hide_foldable_tests(Module *m)
{
    Flow flow = flow_create(m, &m->scratch, NULL, NULL);
    flow.find_inputs = find_inputs;
    flow.filter = CONSTANT_IN_PHI;
    FOR_EACH_IN_CLASS (branch, m, OP_CONDITIONAL_BRANCH) {
        const Function *function = function_of(m, branch);
        Id test = word(branch, BRANCH_TEST);
        if (may_run(m, function) && flow_facts(&flow, test) &&
            !is_exit_or_choice_of_loop(m, function, branch) && may_diverge(m, test) &&
            !stays_scalar(m, function))
            hide_test(m, branch);
    }
}

const Rule threaded_jumps_rule = {
    NAMED("threaded-jumps"),
    .run = hide_foldable_tests,
    .summary = "hide a divergent test that is a constant on one path",
    .explanation = "The optimizer of Intel's older CPU runtime leads such a path past the branch, "
                   "and its vectorizer can then merge the wrong values. The test is hidden.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "wrong values after a test of a variable that an `if` may leave at a constant",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1", .absent_in = NEWER_CPUS},
};
