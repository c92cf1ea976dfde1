/* Intel's CPU runtime does not see that two reads of the local id are equal until it has vectorized
 * them. If a phi merged them, it then takes their product with a constant out of the loop over the
 * work-items, and never advances it. A read in a loop becomes several when that is unrolled. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/flow.h"
#include "analysis/loops.h"
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

enum {
    LATE_IDS = 1, /* the vector, read in a branch or a loop */
    LATE_ID = 2,  /* its first lane, perhaps with constant terms and factors */
    CONSTANT = 4,
    FACTOR = 8 /* not a power of two, which would make a product a shift */
};

/* In each run of its function. */
static bool runs_once(Module *m, const Inst *inst)
{
    Cfg *cfg = cfg_of(m, function_of(m, inst));
    uint32_t block = block_of(cfg, inst);
    return !block || (dominates(dominator_tree(m, cfg, BACKWARDS), block, 0) &&
                      !loop_tree(m, cfg)->innermost[block] &&
                      !(cfg->loops->irreducible && cfg->loops->irreducible[block]));
}

/* The functions that a kernel calls in a branch or a loop. */
static IdMap find_functions_called_late(Module *m)
{
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        if (!runs_once(m, call))
            id_set(&marked, word(call, FUNCTION_CALL_FUNCTION), true);
    }
    mark_callees(m, &marked);
    return marked;
}

static bool is_late(Flow *flow, const Inst *read)
{
    IdMap *called_late = flow->context;
    if (!runs_once(flow->m, read))
        return true;
    if (!called_late->arena)
        *called_late = find_functions_called_late(flow->m);
    return id_get(called_late, function_of(flow->m, read)->begin->id);
}

static Facts facts_of_read(Flow *flow, const Inst *read)
{
    if (built_in_read_by(flow->m, read) != SpvBuiltInLocalInvocationId || !is_late(flow, read))
        return 0;
    return is_vector(flow->m, read->type) ? LATE_IDS : LATE_ID;
}

/* Any other term than a constant hides the step from one work-item to the next. */
static Facts combine(Facts left, Facts right)
{
    enum { KNOWN = CONSTANT | LATE_ID };
    return left & KNOWN && right & KNOWN
               ? (left & right & CONSTANT) | ((left | right) & (LATE_ID | FACTOR))
               : 0;
}

static Facts transfer(Flow *flow, const Inst *inst)
{
    uint64_t bits;
    switch (op(inst)) {
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return literal_bits(flow->m, inst->id, &bits) && !(bits & (bits - 1)) ? CONSTANT
                                                                              : CONSTANT | FACTOR;
    case SpvOpLoad:
    case SpvOpFunctionCall:
        return facts_of_read(flow, inst);
    case SpvOpCompositeExtract:
        return flow_arg(flow, inst, 0) & LATE_IDS && inst->arg[1] == 0 ? LATE_ID : 0;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpShiftLeftLogical:
        return combine(flow_arg(flow, inst, 0), flow_arg(flow, inst, 1));
    case SpvOpUConvert:
    case SpvOpSConvert:
        return flow_arg(flow, inst, 0);
    default:
        return 0;
    }
}

static bool multiplies_late_id(Flow *flow, const Inst *product, uint32_t index)
{
    return flow_facts(flow, product->arg[1 - index]) == (CONSTANT | FACTOR) &&
           flow_facts(flow, product->arg[index]) & LATE_ID;
}

static void hide_merged_ids(Module *m)
{
    if (!has_op(m, SpvOpIMul) || !declares_built_in(m, SpvBuiltInLocalInvocationId))
        return;
    IdMap called_late = {0};
    Flow flow = flow_create(m, &m->scratch, transfer, &called_late);
    FOR_EACH_OP (product, m, SpvOpIMul) {
        if (is_vector(m, product->type))
            continue;
        for (uint32_t index = 0; index < 2; index++) {
            if (multiplies_late_id(&flow, product, index)) {
                hide_operands(m, product, arg_bit(index));
                report_rewrite(m, product);
            }
        }
    }
}

const Rule merged_id_rule = {
    NAMED("merged-id"),
    .run = hide_merged_ids,
    .summary = "hide a local id that is read in a branch and multiplied",
    .explanation = "Where the local id is read on both sides of a branch, or in a short loop, and "
                   "is then multiplied by a constant, Intel's CPU runtime gives each vector of "
                   "work-items the products of the first. The id is made opaque.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a multiple of `get_local_id(0)` repeats after every 8 or 16 work-items",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
