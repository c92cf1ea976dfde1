/* With either method, PoCL adds barriers to a loop that has one. That is wrong if work-items run
 * different numbers of iterations, in which they skip it. PoCL sees no loop in a cycle with two
 * entries, and its `cbs` method gets those right. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "pocl/survey.h"
#include "rule.h"
#include "transform/detours.h"
#include "transform/hide.h"
#include "transform/report.h"

/* New blocks in front of a header: `gate` takes the edges from outside, and `latch` those from
 * inside. The gate leads to the latch too, so the header dominates all that it did, but not that.
 */
typedef struct Entries {
    Cfg *cfg;
    const Loop *loop;
    Id gate, latch;
} Entries;

typedef struct Carried {
    const Inst *phi; /* of the header */
    Id first, next;  /* in the gate and in the latch */
} Carried;

/* A phi of the values that come from inside the loop, or from outside, and of `more`. */
static Id merge(Module *m, const Entries *e, const Inst *phi, bool from_inside, Numbers more)
{
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        uint32_t source = block_of(e->cfg, def(m, phi->arg[i + 1]));
        if (loop_contains(e->cfg->loops, e->loop, source) == from_inside) {
            PUSH(&m->scratch, more, phi->arg[i]);
            PUSH(&m->scratch, more, phi->arg[i + 1]);
        }
    }
    return emit_words(m, SpvOpPhi, phi->type, more.items, more.count);
}

static void add_second_entry(Module *m, Cfg *cfg, const Loop *loop)
{
    const Block *header = &cfg->items[loop->header];
    Entries e = {cfg, loop, new_id(m), new_id(m)};
    FOR_EACH (uint32_t, source, header->predecessors)
        rename_block(m, cfg->items[*source].terminator, header,
                     loop_contains(cfg->loops, loop, *source) ? e.latch : e.gate);

    VECTOR(Carried) values = {0};
    cursor_before(m, header->label);
    EMIT_STATEMENT(m, SpvOpLabel, e.gate);
    for (const Inst *phi = next_phi(m, header->label); phi; phi = next_phi(m, phi)) {
        Carried value = {phi, .first = merge(m, &e, phi, false, (Numbers){0})};
        PUSH(&m->scratch, values, value);
    }
    Id detour = new_id(m); /* rusticl hangs on a branch with both targets in such a cycle */
    EMIT_STATEMENT(m, SpvOpBranchConditional, is_not_zero(m, opaque_zero(m)), detour,
                   label_id(header));
    EMIT_STATEMENT(m, SpvOpLabel, detour);
    EMIT_STATEMENT(m, SpvOpBranch, e.latch);

    EMIT_STATEMENT(m, SpvOpLabel, e.latch);
    FOR_EACH (Carried, value, values) {
        Numbers from_gate = {0};
        PUSH(&m->scratch, from_gate, value->first);
        PUSH(&m->scratch, from_gate, detour);
        value->next = merge(m, &e, value->phi, true, from_gate);
    }
    load_hidden(m, constant(m, int_type(m, 32), 0)); /* so that the block stays */
    EMIT_STATEMENT(m, SpvOpBranch, label_id(header));

    FOR_EACH (Carried, value, values)
        set_args(m, value->phi, WORDS(value->first, e.gate, value->next, e.latch));
}

static void hide_loops_with_barriers(Module *m, Cfg *cfg)
{
    const LoopTree *loops = loop_tree(m, cfg);
    bool *is_done = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (!may_wait_in(m, &cfg->items[block]))
            continue;
        for (const Loop *loop = loops->innermost[block]; loop && !is_done[loop->header];
             loop = loop->parent) {
            is_done[loop->header] = true;
            add_second_entry(m, cfg, loop);
        }
    }
}

static void hide_divergent_loops(Module *m)
{
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        const Survey *survey = survey_of(m, function);
        const Inst *skipped = survey->written.skipped_in_divergent_loop;
        if (skipped && !survey->falls_back && is_root(m, function) && is_kernel(m, function)) {
            id_set(&marked, function->begin->id, true);
            report_costly(m, skipped,
                          "an iteration may skip a barrier, in a loop that may diverge");
        }
    }
    mark_callees(m, &marked);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(&marked, function->begin->id) && function->entry && may_loop(m, function))
            hide_loops_with_barriers(m, cfg_of(m, function));
    }
}

const Rule skipped_barrier_rule = {
    NAMED("skipped-barrier"),
    .run = hide_divergent_loops,
    .summary = "hide a divergent loop with a conditional barrier from PoCL",
    .explanation = "PoCL adds barriers to a loop that has one, which is wrong if work-items run "
                   "different numbers of iterations and skip it. The loop gets a second entry, "
                   "which is never taken, so that PoCL sees no loop.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH,
    .symptom = "wrong results from a divergent loop with a barrier that is never reached",
    .advice = "move the barrier out of the loop",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("LoopBarriers.cc"),
                    .incurable_in = POCL_BEFORE_7,
                    .incurable_because = "before 7.0 PoCL cannot take a loop with two entries"},
};
