/* PoCL gives each edge that leaves a conditional barrier's region its own copy of the rest of the
 * kernel, and then expects all work-items to take the same one. Edges to a single block are mostly
 * safe, but its optimizer makes two blocks of one where the other arm ends in similar code.
 *
 * The cure is one way out, held open by a barrier. Exactly the work-items that passed the first
 * barrier reach the new one, and a valid kernel brings the whole group to the first. */
#include "analysis/barriers.h"
#include "analysis/calls.h"
#include "rule.h"
#include "transform/dead_loop.h"
#include "transform/funnel.h"
#include "transform/lower.h"

enum { MAX_ROUNDS = 16 };

typedef struct Round {
    BarrierGraph graph;
    bool *is_edited;   /* by block of the current function */
    Numbers copied_in; /* the indices of functions that got copies of blocks */
    IdMap tangled;     /* functions where PoCL adds a barrier with such a tail itself */
    bool is_last, has_left_any;
} Round;

/* Another region's rewrite may yet remove the obstacle. */
static void leave(Round *round, uint32_t block, const char *obstacle)
{
    round->has_left_any = true;
    if (round->is_last)
        report_left(round->graph.m, round->graph.cfg->items[block].terminator, "%s", obstacle);
}

static void funnel_tail(Round *round, uint32_t barrier, uint32_t join)
{
    BarrierGraph *g = &round->graph;
    Module *m = g->m;
    Region region = {.function = g->function, .cfg = g->cfg, .join = join};
    Numbers blocks = find_blocks(g, barrier, join);
    bool overlaps = round->is_edited[join];
    FOR_EACH (uint32_t, block, blocks) {
        if (dominates(g->dominators, barrier, *block))
            PUSH(&m->scratch, region.own, *block);
        else if (dominates(g->dominators, *block, barrier))
            return; /* PoCL ends each turn of a loop with a barrier of its own */
        else
            PUSH(&m->scratch, region.shared, *block);
        overlaps |= round->is_edited[*block];
    }

    const char *obstacle =
        overlaps ? "too many barrier regions overlap it" : funnel_obstacle(m, &region);
    if (obstacle) {
        leave(round, barrier, obstacle);
        return;
    }
    add_funnel(m, &region);
    report_rewrite(m, g->cfg->items[barrier].terminator);
    if (region.shared.count)
        PUSH(&m->scratch, round->copied_in, function_index(m, g->function));
    round->is_edited[join] = true;
    FOR_EACH (uint32_t, block, blocks)
        round->is_edited[*block] = true;
}

static void note_tangle(Round *round, uint32_t barrier)
{
    const Function *function = round->graph.function;
    id_set(&round->tangled, function->begin->id, true);
    if (has_role(round->graph.m, function, UNSEEN_CALLERS))
        leave(round, barrier,
              "work-items part ways near it, and a kernel of another module may call it");
}

static void rewrite_function(Round *round)
{
    BarrierGraph *g = &round->graph;
    round->is_edited = NEW(&g->m->scratch, bool, g->cfg->count + 1);
    for (uint32_t barrier = g->cfg->count; barrier--;) {
        if (!is_group_barrier(g, barrier))
            continue;
        uint32_t join = find_join(g, barrier);
        if (g->steps_left <= 0) {
            leave(round, barrier, "its function has too many barriers to search");
            return;
        }
        if (has_divergent_tail(g, barrier, join))
            funnel_tail(round, barrier, join);
        if (has_divergent_approach(g, barrier) || has_divergent_alternative(g, barrier))
            note_tangle(round, barrier);
    }
}

/* Regions that overlap take turns, and one rewrite can bring on another. Only a last round, after
 * nothing changes any more, reports what is left. */
static void funnel_barrier_tails(Module *m)
{
    bool is_settled = false;
    for (int number = 1; has_op(m, SpvOpControlBarrier); number++) {
        arena_clear(&m->scratch);
        Round round = {barrier_graph_create(m), .tangled = id_map(m, &m->scratch),
                       .is_last = is_settled || number == MAX_ROUNDS};
        FOR_EACH_FUNCTION (function, m) {
            if (id_get(waiting_functions(m), function->begin->id) && may_run(m, function) &&
                survey_barriers(&round.graph, function))
                rewrite_function(&round);
        }
        add_dead_loops(m, &round.tangled);
        is_settled = !commit(m);
        for (uint32_t i = 0; i < round.copied_in.count; i++) {
            if (!i || round.copied_in.items[i] != round.copied_in.items[i - 1])
                restore_block_order(m, &m->functions.items[round.copied_in.items[i]]);
        }
        commit(m);
        if (round.is_last || (is_settled && !round.has_left_any))
            return;
    }
}

const Rule barrier_tail_rule = {
    NAMED("barrier-tail"),
    .run = funnel_barrier_tails,
    .summary = "give a conditional barrier's region one way out",
    .explanation = "PoCL hangs when work-items leave the region of a conditional barrier for "
                   "different blocks. All edges out of the region go through one new block with a "
                   "barrier, which exactly those work-items reach that passed the first.",
    .needs[POCL] = {.evidence = "7.1 hangs", .link = POCL_SOURCE("BarrierTailReplication.cc")},
};
