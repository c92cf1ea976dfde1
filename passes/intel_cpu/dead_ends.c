/* The vectorizer of Intel's CPU runtime gives up on a kernel with a path that ends in
 * OpUnreachable, as after a failed assertion, and that breaks its sub-groups. No such path may be
 * taken, so it can as well return. */
#include "analysis/calls.h"
#include "analysis/cfg.h"
#include "intel_cpu/scalar.h"
#include "ir/builder.h"
#include "rule.h"
#include "transform/report.h"

/* As the default of a switch does. The optimizer removes the edges to such a block. */
static bool only_rules_out_edges(const Module *m, const Cfg *cfg, const Block *block)
{
    FOR_EACH (uint32_t, from, block->predecessors) {
        if (!forks(&cfg->items[*from]))
            return false;
    }
    FOR_EACH_IN_BLOCK (inst, block) {
        if (block->predecessors.count && inst != block->label && inst != block->terminator &&
            !is_inert(m, inst))
            return false;
    }
    return true;
}

static void return_from_dead_ends(Module *m)
{
    if (!has_op(m, SpvOpUnreachable) || sub_group_use(m) == NO_SUB_GROUPS)
        return;
    FOR_EACH_OP (end, m, SpvOpUnreachable) {
        const Function *function = function_of(m, end);
        const Cfg *cfg = cfg_of(m, function);
        uint32_t block = block_of(cfg, end);
        if (!may_run(m, function) || (block && only_rules_out_edges(m, cfg, &cfg->items[block])))
            continue;
        Id type = function->begin->type;
        cursor_before(m, end);
        emit_return(m, is_void(m, type) ? 0 : undef(m, type));
        remove_inst(m, end);
        report_rewrite(m, end);
    }
}

const Rule dead_ends_rule = {
    NAMED("dead-ends"),
    .run = return_from_dead_ends,
    .summary = "return in place of OpUnreachable, where there are sub-groups",
    .explanation = "If a path ends in OpUnreachable, as after a failed assertion, Intel's CPU "
                   "runtime makes sub-groups of one work-item, whatever size the kernel requires, "
                   "and a broadcast gives zero. The path gets a return.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "`sub_group_broadcast` gives 0, in a kernel with an assertion or a trap",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
