/* Intel's CPU runtime does not see that LLVM's fneg carries a dependence on the work-item, and so
 * keeps one value for all of them across a barrier. No fneg may be left for it to find, and
 * none may come out of its optimizer. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/symbols.h"
#include "analysis/uniformity.h"
#include "intel_cpu/folding.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

typedef struct Negations {
    Module *m;
    IdMap at_risk; /* functions */
    IdMap fast_math;
    IdMap negated; /* the results of OpFNegate: see below */
    Flow constants;
} Negations;

enum { ONLY_COMPUTED_WITH = 1, BITS_OBSERVED };

/* The driver's own code motion makes values cross barriers, so all of a call tree is at risk. What
 * is linked in later may synchronise too. */
static IdMap find_functions_at_risk(Module *m)
{
    const IdMap *waiting = waiting_functions(m);
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        if (has_role(m, function, UNSEEN_CALLERS) ||
            (id_get(waiting, function->begin->id) && may_run(m, function)))
            id_set(&marked, function->begin->id, true);
    }
    mark_callees(m, &marked);
    return marked;
}

static bool is_at_risk(Negations *n, const Inst *inst)
{
    return id_get(&n->at_risk, function_of(n->m, inst)->begin->id);
}

static bool has_flag(const Negations *n, const Inst *inst, uint32_t flags)
{
    return decoration_operand(n->m, &n->fast_math, inst->id, 0) & flags;
}

/* ---- OpFNegate itself ---- */

/* Nothing here can tell one NaN from another. */
static bool only_computes_with(const Module *m, const Inst *user)
{
    switch (op(user)) {
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpFRem:
    case SpvOpFMod:
    case SpvOpVectorTimesScalar:
    case SpvOpDot:
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpFConvert:
    case SpvOpIsNan:
    case SpvOpIsInf:
    case SpvOpIsFinite:
    case SpvOpOrdered:
    case SpvOpUnordered:
        return true;
    default:
        return is_a(user, OP_FLOAT_COMPARISON) || opencl_op(m, user) == OpenCLstd_Fma ||
               opencl_op(m, user) == OpenCLstd_Mad || is_inert(m, user);
    }
}

static void note_use(void *context, const Inst *user, uint32_t index)
{
    Negations *n = context;
    if (!only_computes_with(n->m, user))
        id_set(&n->negated, word(user, index), BITS_OBSERVED);
}

static bool needs_replacing(Negations *n, const Inst *negate)
{
    return is_at_risk(n, negate) && float_width(n->m, negate->type) &&
           !is_constant(n->m, negate->arg[0]);
}

static void replace_negations(Negations *n)
{
    Module *m = n->m;
    FOR_EACH_OP (negate, m, SpvOpFNegate)
        id_set(&n->negated, negate->id, ONLY_COMPUTED_WITH);

    const Function *function = NULL;
    FOR_EACH_OP (negate, m, SpvOpFNegate) {
        if (!needs_replacing(n, negate))
            continue;
        if (function != function_of(m, negate)) {
            function = function_of(m, negate);
            visit_uses(m, function, &n->negated, note_use, n);
        }
        cursor_before(m, negate);
        Id x = negate->arg[0], result;
        uint64_t sign = sign_bit(float_width(m, negate->type));
        if (id_get(&n->negated, negate->id) == BITS_OBSERVED)
            result = flip_hidden_bits(m, function, x, sign);
        else
            result = binary(m, SpvOpFSub,
                            hidden_constant(m, function, constant(m, negate->type, sign)), x);
        if (id_get(&n->fast_math, negate->id))
            transfer_annotations(m, negate->id, DROP_FAST_MATH, 0);
        replace_inst(m, negate, result);
        report_rewrite(m, negate);
    }
}

/* ---- What the driver turns into fneg ---- */

static const uint32_t reassociates =
    SpvFPFastMathModeFastMask | SpvFPFastMathModeAllowReassocINTELMask;

/* A word bit for the operand, if it may fold to one of `constants` while the other may diverge. */
static uint32_t if_folds_to(Negations *n, const Inst *inst, uint32_t side, Facts constants)
{
    Id other = inst->arg[1 - side];
    bool folds = !is_constant(n->m, other) &&
                 flow_facts(&n->constants, inst->arg[side]) & constants && may_diverge(n->m, other);
    return folds ? arg_bit(side) : 0;
}

/* x * -1, x / -1 and -0 - x. Under reassociation any negative factor can become -1, and any
 * subtraction can cancel down to 0 - x. */
static void disguise_arithmetic(Negations *n, const Inst *inst)
{
    Facts factor = has_flag(n, inst, reassociates) ? NEGATIVE : MINUS_ONE;
    uint32_t words = 0;
    bool is_fast_subtraction = false;
    if (op(inst) == SpvOpFSub) {
        words = if_folds_to(n, inst, 0, SIGN_BIT_ONLY);
        is_fast_subtraction = has_flag(n, inst, reassociates | SpvFPFastMathModeNSZMask);
    } else {
        words = if_folds_to(n, inst, 1, factor) |
                (op(inst) == SpvOpFDiv ? 0 : if_folds_to(n, inst, 0, factor));
    }
    if (words)
        hide_operands(n->m, inst, words);
    if (is_fast_subtraction)
        transfer_annotations(n->m, inst->id, DROP_FAST_MATH, 0);
    if (words || is_fast_subtraction)
        report_rewrite(n->m, inst);
}

static Facts float_bits_transfer(Flow *flow, const Inst *inst)
{
    if (float_width(flow->m, inst->type))
        return !is_constant(flow->m, inst->id);
    if (op(inst) == SpvOpBitwiseAnd)
        return flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1);
    return op(inst) == SpvOpBitcast ? flow_arg(flow, inst, 0) : 0;
}

/* A literal is the quicker to rule out. */
static uint32_t if_flips_sign(Negations *n, Flow *float_bits, const Inst *inst, uint32_t side)
{
    Id mask = inst->arg[side], other = inst->arg[1 - side];
    if (is_literal(n->m, mask) ? !(flow_facts(&n->constants, mask) & SIGN_BIT_ONLY)
                               : is_literal(n->m, other))
        return 0;
    return flow_facts(float_bits, other) ? if_folds_to(n, inst, side, SIGN_BIT_ONLY) : 0;
}

/* Integer arithmetic on the sign bit of a float. */
static void disguise_sign_changes(Negations *n)
{
    static const uint32_t opcodes[] = {SpvOpBitwiseXor, SpvOpBitwiseOr, SpvOpIAdd, SpvOpISub};
    Module *m = n->m;
    Flow float_bits = flow_create(m, &m->scratch, float_bits_transfer, NULL);
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        FOR_EACH_OP (inst, m, opcodes[i]) {
            if (!is_at_risk(n, inst))
                continue;
            uint32_t words =
                if_flips_sign(n, &float_bits, inst, 0) | if_flips_sign(n, &float_bits, inst, 1);
            if (words) {
                hide_operands(m, inst, words);
                report_rewrite(m, inst);
            }
        }
    }
}

static void hide_negations(Module *m)
{
    static const uint32_t arithmetic[] = {SpvOpFMul, SpvOpVectorTimesScalar, SpvOpFDiv, SpvOpFSub};
    if (!has_op(m, SpvOpTypeFloat))
        return;
    Negations n = {.m = m, .at_risk = find_functions_at_risk(m), .negated = id_map(m, &m->scratch)};
    if (is_empty_map(&n.at_risk))
        return;
    n.fast_math = find_decorated(m, &m->scratch, SpvDecorationFPFastMathMode, ANY_VALUE);
    n.constants = folding_flow(m);

    replace_negations(&n);
    for (size_t i = 0; i < COUNT_OF(arithmetic); i++) {
        FOR_EACH_OP (inst, m, arithmetic[i]) {
            if (is_at_risk(&n, inst))
                disguise_arithmetic(&n, inst);
        }
    }
    disguise_sign_changes(&n);
}

const Rule negation_rule = {
    NAMED("negation"),
    .run = hide_negations,
    .summary = "hide negation in code that synchronises",
    .explanation =
        "Intel's CPU runtime keeps one negated value for all work-items across a barrier, "
        "and silently gives wrong results. Negation becomes a subtraction from a hidden "
        "-0.0, or a flip of the sign bit where the bits matter. So do the shapes that "
        "the driver turns into a negation.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "after a barrier, work-items share one negated value, as in an FFT",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
