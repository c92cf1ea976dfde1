/* PoCL takes a value for shared if it is computed from shared ones in blocks that all work-items
 * reach, even in a loop that they leave at different times. It can then keep one copy of it across
 * a barrier. It trusts no block that comes after a divergent `if else`. */
#include "analysis/calls.h"
#include "analysis/lockstep.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/dead_loop.h"
#include "transform/hide.h"
#include "transform/report.h"

static bool has_fork(Module *m, const Function *function)
{
    const Cfg *cfg = cfg_of(m, function);
    BlockList sides = cfg->items[0].successors;
    for (uint32_t i = 0; i < sides.count; i++) {
        if (!starts_with_hidden_load(m, &cfg->items[sides.items[i]]))
            return false;
    }
    return sides.count == 2;
}

/* The loads differ in type, so that the optimizer cannot make one of the two sides. */
static void emit_side(Module *m, Id label, uint32_t width, Id join)
{
    EMIT_STATEMENT(m, SpvOpLabel, label);
    load_hidden(m, constant(m, int_type(m, width), 0));
    EMIT_STATEMENT(m, SpvOpBranch, join);
}

static void add_fork(Module *m, const Function *function)
{
    Id zero = divergent_zero(m, function, 32), left = new_id(m), right = new_id(m);
    Id never = is_not_zero(m, zero);
    Id rest = split_entry(m, function);
    EMIT_STATEMENT(m, SpvOpBranchConditional, never, left, right);
    emit_side(m, left, 8, rest);
    emit_side(m, right, 32, rest);
    EMIT_STATEMENT(m, SpvOpLabel, rest);
}

static void fork_before_parted_loops(Module *m)
{
    const uint32_t bad = PARTED_LOOP | DIVISION;
    FOR_EACH_FUNCTION (function, m) {
        if ((lockstep_of(m, function).contents & bad) != bad ||
            !has_role(m, function, KERNEL | UNSEEN_CALLERS) || has_fork(m, function) ||
            has_dead_loop(m, function))
            continue;
        if (can_read_built_in(m, SpvBuiltInLocalInvocationId)) {
            add_fork(m, function);
            report_rewrite(m, function->begin);
        } else {
            report_left(m, function->begin, "the local id is not an input of three size_t");
        }
    }
}

const Rule parted_loop_rule = {
    NAMED("parted-loop"),
    .run = fork_before_parted_loops,
    .summary = "keep each work-item's result of a divergent loop",
    .explanation = "Where work-items leave a loop at different times and then pass a barrier, PoCL "
                   "can give all of them the same result. The kernel starts with an `if else` that "
                   "seems to diverge, after which PoCL takes no value for shared.",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("VariableUniformityAnalysis.cc")},
};
