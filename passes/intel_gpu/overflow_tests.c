/* IGC recognises a hand-written check for a product's overflow, makes it umul.with.overflow, and
 * crashes on a phi of those. It cannot recognise a test of a hidden value. */
#include "analysis/flow.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

enum {
    NARROW = 1,       /* fits in half of its type */
    PRODUCT = 2,      /* of anything */
    WIDE_PRODUCT = 4, /* of two NARROW values, so exact */
    HIGH_HALF = 8,
    QUOTIENT = 16 /* a * b / a, or MAX / a */
};

static bool literal_is(const Module *m, Id value, uint64_t expected)
{
    uint64_t bits;
    return literal_bits(m, value, &bits) && bits == expected;
}

static Facts mask_facts(Flow *flow, const Inst *inst, uint32_t width)
{
    uint64_t mask;
    for (uint32_t i = 0; i < 2; i++) {
        if (!literal_bits(flow->m, inst->arg[i], &mask))
            continue;
        if (mask <= low_bits(width / 2))
            return NARROW;
        return !(mask & 0xff) && flow_arg(flow, inst, 1 - i) & WIDE_PRODUCT ? HIGH_HALF : 0;
    }
    return 0;
}

static Facts transfer(Flow *flow, const Inst *inst)
{
    const Module *m = flow->m;
    uint32_t width = int_width(m, inst->type);
    uint64_t bits;
    switch (op(inst)) {
    case SpvOpConstant:
        return literal_bits(m, inst->id, &bits) && bits <= low_bits(width / 2) ? NARROW : 0;
    case SpvOpUConvert:
        if (int_width(m, type_of(m, inst->arg[0])) < width)
            return NARROW | (flow_arg(flow, inst, 0) & (WIDE_PRODUCT | HIGH_HALF));
        return flow_arg(flow, inst, 0) & HIGH_HALF;
    case SpvOpBitwiseAnd:
        return mask_facts(flow, inst, width);
    case SpvOpIMul:
        return PRODUCT |
               (flow_arg(flow, inst, 0) & NARROW && flow_arg(flow, inst, 1) & NARROW ? WIDE_PRODUCT
                                                                                     : 0);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return flow_arg(flow, inst, 0) & WIDE_PRODUCT ? HIGH_HALF : 0;
    case SpvOpUDiv:
    case SpvOpSDiv:
        if (is_literal(m, inst->arg[1]))
            return 0;
        return literal_is(m, inst->arg[0], low_bits(width)) || flow_arg(flow, inst, 0) & PRODUCT
                   ? QUOTIENT
                   : 0;
    case SpvOpExtInst:
        return opencl_op(m, inst) == OpenCLstd_UMul_hi && width <= 32 ? HIGH_HALF : 0;
    default:
        return 0;
    }
}

static bool is_width_boundary(const Module *m, Id value)
{
    for (uint32_t width = 8; width <= 32; width *= 2) {
        if (literal_is(m, value, low_bits(width)) || literal_is(m, value, low_bits(width) + 1))
            return true;
    }
    return false;
}

static bool tests_overflow(Flow *flow, const Inst *comparison, uint32_t side)
{
    const Module *m = flow->m;
    Facts facts = flow_facts(flow, comparison->arg[side]);
    Id other = comparison->arg[1 - side];
    bool is_equality = op(comparison) == SpvOpIEqual || op(comparison) == SpvOpINotEqual;
    if (is_literal(m, other)) {
        return (facts & HIGH_HALF && (literal_is(m, other, 0) || literal_is(m, other, 1))) ||
               (facts & WIDE_PRODUCT && is_width_boundary(m, other));
    }
    return facts & QUOTIENT ||
           (facts & WIDE_PRODUCT && is_equality && flow_facts(flow, other) & NARROW);
}

/* Few modules have anything to test, and they are spared a look at every comparison. */
static bool has_candidates(Flow *flow)
{
    static const uint32_t opcodes[] = {SpvOpIMul, SpvOpUDiv, SpvOpSDiv};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        FOR_EACH_OP (inst, flow->m, opcodes[i]) {
            if (flow_facts(flow, inst->id) & (WIDE_PRODUCT | QUOTIENT))
                return true;
        }
    }
    FOR_EACH_OP (inst, flow->m, SpvOpExtInst) {
        if (opencl_op(flow->m, inst) == OpenCLstd_UMul_hi)
            return true;
    }
    return false;
}

static void hide_overflow_tests(Module *m)
{
    Flow flow = flow_create(m, &m->scratch, transfer, NULL);
    if (!has_candidates(&flow))
        return;
    FOR_EACH_IN_CLASS (comparison, m, OP_INT_COMPARISON) {
        uint32_t words = 0;
        for (uint32_t side = 0; side < 2; side++)
            words |= tests_overflow(&flow, comparison, side) ? arg_bit(side) : 0;
        if (words) {
            hide_operands(m, comparison, words);
            report_rewrite(m, comparison);
        }
    }
}

const Rule overflow_tests_rule = {
    NAMED("overflow-tests"),
    .run = hide_overflow_tests,
    .summary = "hide hand-written tests for a product's overflow",
    .explanation = "IGC and Intel's CPU runtime take a test of a product's high half, or a product "
                   "divided again, for "
                   "an overflow check, and then crash as on wide-arithmetic. The tested "
                   "value is xored with a zero that the optimizer cannot see.",
    .effects = SPVL_CRASH,
    .symptom = "IGC crashes on a test of `mul_hi(a, b)` or of `a * b / a`",
    .needs[INTEL_CPU] = {.evidence = "crashes the vectorizer of 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "crashes IGC 1.0.12504, 1.0.17791 and 2.40"},
};
