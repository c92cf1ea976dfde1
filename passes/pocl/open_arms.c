/* PoCL copies what follows an `if` with a barrier once for each edge that leaves an arm, and hangs
 * if work-items take different copies. An arm that ends in a barrier has one such edge. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/uniformity.h"
#include "ir/builder.h"
#include "ir/operands.h"
#include "pocl/steering.h"
#include "pocl/survey.h"
#include "rule.h"
#include "transform/detours.h"
#include "transform/report.h"

/* A round closes one of the arms that end in a block. barrier-tail takes what remains. */
enum { MAX_ROUNDS = 16, MAX_ARMS = 64 };

static bool is_in_arm(Module *m, Cfg *cfg, const OpenArm *arm, uint32_t block)
{
    return dominates(dominator_tree(m, cfg, FORWARDS), arm->start, block);
}

/* Its branch is the only way in, and its join the only way out. */
static bool is_self_contained(Module *m, Cfg *cfg, const OpenArm *arm)
{
    uint32_t join = join_of(m, cfg, arm->branch);
    for (uint32_t from = 0; from < cfg->count; from++) {
        bool is_from_arm = is_in_arm(m, cfg, arm, from);
        FOR_EACH (uint32_t, to, cfg->items[from].successors) {
            if (is_from_arm != is_in_arm(m, cfg, arm, *to) &&
                (is_from_arm ? *to != join : from != arm->branch))
                return false;
        }
    }
    return is_in_arm(m, cfg, arm, arm->start) && !is_in_arm(m, cfg, arm, arm->branch);
}

/* All work-items must come to the new barrier, or none. */
static bool can_close(Module *m, const Function *function, Cfg *cfg, const OpenArm *arm)
{
    bool is_entered_together =
        arm->always_waits ||
        (is_kernel(m, function) && !may_diverge(m, label_id(&cfg->items[arm->start])));
    return is_entered_together && is_self_contained(m, cfg, arm) &&
           (join_of(m, cfg, arm->branch) < cfg->count || is_void(m, function->begin->type));
}

/* The values from the arm now meet at its end. */
static void split_phi(Module *m, Cfg *cfg, const OpenArm *arm, const Inst *phi, Id end)
{
    Numbers inside = {0}, outside = {0};
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        uint32_t source = block_of(cfg, def(m, phi->arg[i + 1]));
        Numbers *args = is_in_arm(m, cfg, arm, source) ? &inside : &outside;
        PUSH(&m->scratch, *args, phi->arg[i]);
        PUSH(&m->scratch, *args, phi->arg[i + 1]);
    }
    Id value = emit_words(m, SpvOpPhi, phi->type, inside.items, inside.count);
    PUSH(&m->scratch, outside, value);
    PUSH(&m->scratch, outside, end);
    Cursor at_end = edits(m)->cursor;
    set_args(m, phi, outside.items, outside.count);
    edits(m)->cursor = at_end;
}

static void end_before_join(Module *m, Cfg *cfg, const OpenArm *arm, const Block *join)
{
    Id end = new_id(m);
    const Inst *last = NULL;
    FOR_EACH (uint32_t, source, join->predecessors) {
        if (is_in_arm(m, cfg, arm, *source)) {
            rename_block(m, cfg->items[*source].terminator, join, end);
            last = MAX(last, cfg->items[*source].terminator);
        }
    }
    cursor_after(m, last);
    EMIT_STATEMENT(m, SpvOpLabel, end);
    for (const Inst *phi = next_phi(m, join->label); phi; phi = next_phi(m, phi))
        split_phi(m, cfg, arm, phi, end);
    emit_group_barrier(m);
    EMIT_STATEMENT(m, SpvOpBranch, label_id(join));
}

static void end_before_return(Module *m, const Function *function, const OpenArm *arm)
{
    merge_returns(m, function, arm->start);
    emit_group_barrier(m);
    emit_return(m, 0);
}

static void close_arms(Module *m, const Function *function, const Shape *shape)
{
    Cfg *cfg = cfg_of(m, function);
    FOR_EACH (OpenArm, arm, shape->open_arms) {
        if (!can_close(m, function, cfg, arm))
            return;
    }
    bool *has_new_end = NEW(&m->scratch, bool, cfg->count + 1);
    FOR_EACH (OpenArm, arm, shape->open_arms) {
        uint32_t join = join_of(m, cfg, arm->branch);
        if (has_new_end[join])
            continue;
        has_new_end[join] = true;
        if (join < cfg->count)
            end_before_join(m, cfg, arm, &cfg->items[join]);
        else
            end_before_return(m, function, arm);
        report_rewrite(m, cfg->items[arm->branch].terminator);
    }
}

/* Inside a loop, the fast method can go wrong on a closed arm too. */
static IdMap find_functions_for_cbs(Module *m)
{
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        const Survey *survey = survey_of(m, function);
        if (survey->falls_back || survey->written.is_skipped_in_loop)
            id_set(&marked, function->begin->id, true);
    }
    mark_callees(m, &marked);
    return marked;
}

static void close_open_arms(Module *m)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        IdMap for_cbs = find_functions_for_cbs(m);
        FOR_EACH_FUNCTION (function, m) {
            const Survey *survey = survey_of(m, function);
            uint32_t count = survey->written.open_arms.count;
            if (count && count <= MAX_ARMS && !id_get(&for_cbs, function->begin->id))
                close_arms(m, function, &survey->written);
        }
        if (!commit(m))
            return;
        arena_clear(&m->scratch);
    }
}

const Rule open_arms_rule = {
    NAMED("open-arms"),
    .run = close_open_arms,
    .summary = "end the arms of a barrier's `if` with a barrier",
    .explanation = "PoCL hangs if work-items leave an arm of a uniform `if` that has a barrier by "
                   "different edges. Those edges go through one new block with a barrier, and the "
                   "kernel stays on PoCL's fast method.",
    .effects = SPVL_WRONG_RESULTS | SPVL_HANG,
    .symptom = "a kernel hangs, where more branches follow a barrier inside an `if`",
    .needs[POCL] = {.evidence = "5.0 to 7.1 hang",
                    .link = POCL_SOURCE("BarrierTailReplication.cc")},
};
