/* Behind a conditional barrier, the loop over work-items that Intel's CPU runtime makes has several
 * entries. If it gathers there from an index like `(id + 3) % 32`, the code generator takes two
 * 32-bit lanes out as one 64-bit index, and the kernel reads far out of bounds. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/symbols.h"
#include "intel_cpu/id_tests.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

enum { FROM_ID = 1, SUM = 2 };

/* Any term may become a constant once a loop is unrolled. */
static Facts transfer(Flow *flow, const Inst *inst)
{
    Facts operands;
    switch (op(inst)) {
    case SpvOpLoad:
    case SpvOpFunctionCall:
        return is_id(built_in_read_by(flow->m, inst)) ? FROM_ID : 0;
    case SpvOpIAdd:
    case SpvOpISub:
        operands = flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1);
        return operands ? operands | SUM : 0;
    case SpvOpIMul:
        return flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1);
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpBitwiseAnd:
        return flow_arg(flow, inst, 0);
    default:
        return 0;
    }
}

static bool has_conditional_barrier(Module *m, const Function *function)
{
    Cfg *cfg = cfg_of(m, function);
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (may_wait_in(m, &cfg->items[block]) &&
            !dominates(dominator_tree(m, cfg, BACKWARDS), block, 0))
            return true;
    }
    return false;
}

static IdMap find_functions_at_risk(Module *m)
{
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(waiting_functions(m), function->begin->id) && may_run(m, function) &&
            has_conditional_barrier(m, function))
            id_set(&marked, function->begin->id, true);
    }
    mark_callers(m, &marked);
    mark_callees(m, &marked);
    return marked;
}

/* A mask of all 32 bits only widens. */
static bool keeps_low_bits(const Module *m, const Inst *inst)
{
    uint64_t bits;
    if (is_vector(m, inst->type) || !literal_bits(m, inst->arg[1], &bits))
        return false;
    return op(inst) == SpvOpBitwiseAnd ? bits < UINT32_MAX : !(bits & (bits - 1));
}

static void hide_masked_sums(Module *m)
{
    static const uint32_t opcodes[] = {SpvOpBitwiseAnd, SpvOpUMod, SpvOpSRem};
    IdMap at_risk = find_functions_at_risk(m);
    if (is_empty_map(&at_risk))
        return;
    Flow flow = flow_create(m, &m->scratch, transfer, NULL);
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        FOR_EACH_OP (inst, m, opcodes[i]) {
            if (keeps_low_bits(m, inst) && id_get(&at_risk, function_of(m, inst)->begin->id) &&
                flow_facts(&flow, inst->arg[0]) & SUM) {
                hide_operands(m, inst, arg_bit(0));
                report_rewrite(m, inst);
            }
        }
    }
}

const Rule masked_index_rule = {
    NAMED("masked-index"),
    .run = hide_masked_sums,
    .summary = "hide an id's sum that is masked behind a conditional barrier",
    .explanation =
        "After a barrier that not every group meets, Intel's CPU runtime compiles a read "
        "like `t[(id + 3) % 32]` into one far out of bounds. The sum is made opaque "
        "before it is masked.",
    .effects = SPVL_CRASH,
    .symptom = "a segmentation fault while a kernel with a conditional barrier runs",
    .needs[INTEL_CPU] = {.evidence = "kernels crash on 2024.2.1 to 2026.2.0, with AVX2"},
};
