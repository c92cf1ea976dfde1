#include "analysis/barriers.h"
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/uniformity.h"
#include "ir/types.h"

enum { MAX_CALL_DEPTH = 16, STEPS_PER_BLOCK = 256 };

BarrierGraph barrier_graph_create(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    return (BarrierGraph){m, .always_waits = empty, .always_runs = empty};
}

/* Whether every path through a kernel that calls the function does so at each place. */
static bool always_runs(BarrierGraph *g, const Function *function, int depth)
{
    Module *m = g->m;
    Id id = function->begin->id;
    if (!id_get(&g->always_runs, id) && depth < MAX_CALL_DEPTH) {
        id_set(&g->always_runs, id, 1 + false);
        FOR_EACH_LISTED (offset, callers(m), id) {
            const Inst *call = inst_at(m, offset);
            const Function *caller = function_of(m, call);
            if (!may_run(m, caller))
                continue;
            Cfg *cfg = cfg_of(m, caller);
            if (!dominates(dominator_tree(m, cfg, BACKWARDS), block_of(cfg, call), 0) ||
                has_role(m, caller, UNSEEN_CALLERS) || !always_runs(g, caller, depth + 1))
                return false;
        }
        id_set(&g->always_runs, id, 1 + true);
    }
    return id_get(&g->always_runs, id) == 1 + true;
}

/* One in the entry block is certain. */
static bool has_conditional_barrier(BarrierGraph *g)
{
    for (uint32_t block = 1; block < g->cfg->count; block++) {
        if (g->cfg->items[block].ends_in_wait &&
            (g->cfg->exit == g->cfg->count || !dominates(g->post_dominators, block, 0)))
            return true;
    }
    return g->is_conditional;
}

bool survey_barriers(BarrierGraph *g, const Function *function)
{
    Module *m = g->m;
    g->function = function;
    g->is_conditional = !always_runs(g, function, 0);
    g->cfg = cfg_of(m, function);
    g->post_dominators = dominator_tree(m, g->cfg, BACKWARDS);
    if (!has_conditional_barrier(g))
        return false;
    g->dominators = dominator_tree(m, g->cfg, FORWARDS);
    g->leads_to_barrier = NEW(&m->scratch, uint8_t, g->cfg->count + 1);
    for (uint32_t block = 0; block < g->cfg->count; block++)
        g->leads_to_barrier[block] = g->cfg->items[block].ends_in_wait;
    spread_marks(m, g->cfg, g->leads_to_barrier, NULL, BACKWARDS);
    g->visited = NEW(&m->scratch, uint32_t, g->cfg->count);
    g->steps_left = (int64_t)g->cfg->count * STEPS_PER_BLOCK;
    return true;
}

/* A barrier for the whole group, or a call that cannot return without passing one. */
static bool holds_group(BarrierGraph *g, const Inst *inst, int depth)
{
    Module *m = g->m;
    uint64_t scope;
    if (op(inst) == SpvOpControlBarrier)
        return literal_bits(m, word(inst, 1), &scope) && scope == SpvScopeWorkgroup;
    if (op(inst) != SpvOpFunctionCall || depth == MAX_CALL_DEPTH)
        return false;

    const Function *callee = function_named(m, inst->arg[0]);
    if (!id_get(&g->always_waits, inst->arg[0]) && callee->entry) {
        id_set(&g->always_waits, inst->arg[0], 1 + false);
        const Cfg *cfg = cfg_of(m, callee);
        bool *walls = NEW(&m->scratch, bool, cfg->count);
        uint8_t *returns = NEW(&m->scratch, uint8_t, cfg->count);
        for (uint32_t block = 0; block < cfg->count; block++) {
            walls[block] = cfg->items[block].ends_in_wait &&
                           holds_group(g, cfg->items[block].terminator, depth + 1);
            returns[block] = is_return(cfg->items[block].terminator);
        }
        spread_marks(m, cfg, returns, walls, BACKWARDS);
        id_set(&g->always_waits, inst->arg[0], 1 + !returns[0]);
    }
    return id_get(&g->always_waits, inst->arg[0]) == 1 + true;
}

bool is_group_barrier(BarrierGraph *g, uint32_t block)
{
    return g->cfg->items[block].ends_in_wait && g->dominators->size[block] &&
           holds_group(g, g->cfg->items[block].terminator, 0);
}

static void visit(BarrierGraph *g, Numbers *found, uint32_t block)
{
    g->steps_left--;
    if (g->visited[block] != g->search) {
        g->visited[block] = g->search;
        PUSH(&g->m->scratch, *found, block);
    }
}

uint32_t find_join(BarrierGraph *g, uint32_t barrier)
{
    uint32_t exit = g->cfg->count, join = barrier;
    while (join != exit && dominates(g->dominators, barrier, join) && --g->steps_left > 0)
        join = g->post_dominators->parent[join];
    for (uint32_t at = join;
         at != exit && is_empty_block(g->m, &g->cfg->items[at]) && --g->steps_left > 0;) {
        const Block *block = &g->cfg->items[at];
        if (op(block->terminator) == SpvOpReturn)
            return exit;
        if (op(block->terminator) != SpvOpBranch ||
            dominates(g->dominators, block->successors.items[0], at))
            break;
        if (!dominates(g->dominators, at, block->successors.items[0]))
            join = block->successors.items[0];
        at = block->successors.items[0];
    }
    return join;
}

/* As the header of a loop does whose every turn passes the barrier. */
static bool always_leads_back(const BarrierGraph *g, uint32_t block, uint32_t barrier)
{
    return dominates(g->dominators, block, barrier) &&
           dominates(g->post_dominators, barrier, block);
}

/* PoCL ends each turn of such a loop with a barrier of its own, so the tail starts after that. */
static uint32_t find_tail_start(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    uint32_t start = barrier;
    for (uint32_t block = barrier; block != join && block != g->cfg->count && --g->steps_left > 0;
         block = g->post_dominators->parent[block]) {
        FOR_EACH (uint32_t, next, g->cfg->items[block].successors)
            start = always_leads_back(g, *next, barrier) ? block : start;
    }
    return start;
}

static void visit_successors(BarrierGraph *g, Numbers *found, uint32_t block, uint32_t barrier,
                             uint32_t join)
{
    FOR_EACH (uint32_t, next, g->cfg->items[block].successors) {
        bool ends_turn =
            dominates(g->dominators, barrier, block) && always_leads_back(g, *next, barrier);
        if (*next != join && !ends_turn)
            visit(g, found, *next);
    }
}

Numbers find_blocks(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    Numbers found = {0};
    g->search++;
    visit(g, &found, barrier + 1);
    for (uint32_t i = 0; i < found.count; i++)
        visit_successors(g, &found, found.items[i], barrier, join);
    return found;
}

/* The branches from the blocks in `tail` on, if work-items may part ways there and leave the
 * barrier's region before the next one. Otherwise 0. */
static uint32_t count_parting_branches(BarrierGraph *g, Numbers tail, uint32_t barrier,
                                       uint32_t join)
{
    bool may_part = false, leaves = false;
    uint32_t branches = 0;
    for (uint32_t i = 0; i < tail.count; i++) {
        const Block *block = &g->cfg->items[tail.items[i]];
        if (block->successors.count > 1) {
            branches += block->successors.count - 1;
            may_part = may_part || !is_uniform(g->m, word(block->terminator, 1));
        }
        leaves |= is_return(block->terminator);
        FOR_EACH (uint32_t, next, block->successors)
            leaves |= !dominates(g->dominators, barrier, *next);
        if (!block->ends_in_wait)
            visit_successors(g, &tail, tail.items[i], barrier, join);
    }
    return may_part && leaves ? branches : 0;
}

/* Whether a path around the barrier runs code of its own before the join. */
static bool has_busy_bypass(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    Numbers found = {0};
    g->search++;
    if (join < g->cfg->count) {
        FOR_EACH (uint32_t, from, g->cfg->items[join].predecessors)
            visit(g, &found, *from);
    } else if (g->is_conditional) {
        return true; /* after inlining, a return joins whatever the caller's other paths do */
    } else {
        for (uint32_t block = 0; block < g->cfg->count; block++, g->steps_left--) {
            if (is_return(g->cfg->items[block].terminator))
                visit(g, &found, block);
        }
    }
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t block = found.items[i];
        if (dominates(g->dominators, barrier, block) || dominates(g->dominators, block, barrier))
            continue;
        if (g->cfg->items[block].ends_in_wait || !is_empty_block(g->m, &g->cfg->items[block]))
            return true;
        FOR_EACH (uint32_t, from, g->cfg->items[block].predecessors)
            visit(g, &found, *from);
    }
    return false;
}

/* Where a path around the barrier goes on to another one, even edges to a single block go wrong.
 * The way into a loop whose every turn passes the barrier is no such path. */
static bool is_bypassed_to_barrier(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    if (join == g->cfg->count || !dominates(g->dominators, join, barrier))
        return g->leads_to_barrier[join];
    FOR_EACH (uint32_t, from, g->cfg->items[join].predecessors) {
        if (dominates(g->dominators, join, *from) && !dominates(g->dominators, barrier, *from))
            return true;
    }
    return false;
}

/* With an empty path around the barrier, PoCL gathers the edges of a single branch by itself. The
 * tail starts at `next`, unless a loop leads back to the barrier. */
static bool is_bad_tail(BarrierGraph *g, uint32_t barrier, uint32_t next, uint32_t join)
{
    Numbers tail = {0};
    uint32_t start = find_tail_start(g, barrier, join);
    g->search++;
    if (start != barrier)
        visit_successors(g, &tail, start, barrier, join);
    else if (next != join)
        visit(g, &tail, next);
    uint32_t branches = count_parting_branches(g, tail, barrier, join);
    bool is_optional = (join == g->cfg->count || !dominates(g->dominators, join, barrier)) &&
                       !dominates(g->post_dominators, barrier, 0);
    return branches && ((branches > 1 && is_optional) || is_bypassed_to_barrier(g, barrier, join) ||
                        has_busy_bypass(g, barrier, join));
}

bool has_divergent_tail(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    return is_bad_tail(g, barrier, barrier + 1, join);
}

/* The highest dominator of a barrier from which every path leads to it, and past no other. */
static uint32_t find_approach(BarrierGraph *g, uint32_t barrier)
{
    uint32_t top = barrier;
    while (top && --g->steps_left > 0) {
        uint32_t above = g->dominators->parent[top];
        if (!dominates(g->post_dominators, barrier, above) || g->cfg->items[above].ends_in_wait)
            break;
        top = above;
    }
    return top;
}

static bool diverges(BarrierGraph *g, const Block *block)
{
    return block->successors.count > 1 &&
           variation_of(g->m, word(block->terminator, 1)) & DIVERGENT;
}

bool has_divergent_approach(BarrierGraph *g, uint32_t barrier)
{
    uint32_t top = find_approach(g, barrier);
    Numbers found = {0};
    g->search++;
    visit(g, &found, top);
    for (uint32_t i = 0; i < found.count && g->steps_left > 0; i++) {
        const Block *block = &g->cfg->items[found.items[i]];
        if (i && diverges(g, block))
            return true;
        FOR_EACH (uint32_t, from, block->predecessors) {
            if (dominates(g->post_dominators, top, *from) &&
                !dominates(g->dominators, top, *from) && !g->cfg->items[*from].ends_in_wait)
                visit(g, &found, *from);
        }
    }
    return false;
}

/* On the sides of `fork` other than `top`, up to their join or a barrier. */
static bool has_divergent_side(BarrierGraph *g, uint32_t fork, uint32_t top)
{
    Numbers found = {0};
    g->search++;
    visit(g, &found, fork);
    for (uint32_t i = 0; i < found.count && g->steps_left > 0; i++) {
        const Block *block = &g->cfg->items[found.items[i]];
        if (i && diverges(g, block))
            return true;
        FOR_EACH (uint32_t, next, block->successors) {
            if (*next != top && *next != g->post_dominators->parent[fork] && !block->ends_in_wait &&
                dominates(g->dominators, fork, *next))
                visit(g, &found, *next);
        }
    }
    return false;
}

bool has_divergent_alternative(BarrierGraph *g, uint32_t barrier)
{
    uint32_t top = find_approach(g, barrier), fork = g->dominators->parent[top];
    if (!top || (dominates(g->post_dominators, fork, 0) && !g->is_conditional))
        return false;
    if (has_divergent_side(g, fork, top))
        return true;
    /* A helper, such as a reduction, often ends in a test that the caller's code follows. */
    uint32_t meeting = g->post_dominators->parent[fork], join = find_join(g, fork);
    return dominates(g->dominators, fork, meeting) &&
           (join < g->cfg->count || !g->is_conditional) && is_bad_tail(g, fork, meeting, join);
}
