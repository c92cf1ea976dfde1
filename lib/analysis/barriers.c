#include "analysis/barriers.h"
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/uniformity.h"
#include "ir/types.h"

enum { MAX_CALL_DEPTH = 16, STEPS_PER_BLOCK = 256 };

BarrierGraph barrier_graph_create(Module *m)
{
    return (BarrierGraph){.m = m, .always_waits = id_map(m, &m->scratch)};
}

static bool is_in_entry_block(const Function *function, const Inst *call)
{
    enum { MAX_LOOK = 256 };
    const Inst *inst = function->entry;
    for (int i = 0; inst && i < MAX_LOOK && inst < call; i++) {
        inst = next_inst(inst);
        if (op(inst) == SpvOpLabel)
            return false;
    }
    return inst == call;
}

/* After inlining, a return joins whatever the caller's other paths do. */
static bool may_be_called_conditionally(Module *m, Id function)
{
    FOR_EACH_LISTED (offset, callers(m), function) {
        const Function *caller = function_of(m, inst_at(m, offset));
        if (!is_kernel(m, caller) || !is_in_entry_block(caller, inst_at(m, offset)))
            return true;
    }
    return false;
}

static bool has_conditional_barrier(BarrierGraph *g)
{
    for (uint32_t block = 1; block < g->cfg->count; block++) {
        if (g->cfg->items[block].ends_in_wait &&
            (g->cfg->exit == g->cfg->count || !dominates(g->post_dominators, block, 0)))
            return true;
    }
    return may_be_called_conditionally(g->m, g->function->begin->id);
}

bool survey_barriers(BarrierGraph *g, const Function *function)
{
    Module *m = g->m;
    g->function = function;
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

/* Whether work-items may part ways after the barrier, and leave its region before the next one. */
static bool leaves_divergently(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    bool diverges = false, leaves = false;
    Numbers tail = {0};
    g->search++;
    visit_successors(g, &tail, find_tail_start(g, barrier, join), barrier, join);
    for (uint32_t i = 0; i < tail.count; i++) {
        const Block *block = &g->cfg->items[tail.items[i]];
        diverges = diverges ||
                   (block->successors.count > 1 && !is_uniform(g->m, word(block->terminator, 1)));
        leaves |= is_return(block->terminator);
        FOR_EACH (uint32_t, next, block->successors)
            leaves |= !dominates(g->dominators, barrier, *next);
        if (!g->cfg->items[tail.items[i]].ends_in_wait)
            visit_successors(g, &tail, tail.items[i], barrier, join);
    }
    return diverges && leaves;
}

/* Whether a path around the barrier runs code of its own before the join. */
static bool has_busy_bypass(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    Numbers found = {0};
    g->search++;
    if (join < g->cfg->count) {
        FOR_EACH (uint32_t, from, g->cfg->items[join].predecessors)
            visit(g, &found, *from);
    } else if (may_be_called_conditionally(g->m, g->function->begin->id)) {
        return true;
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

bool has_divergent_tail(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    return leaves_divergently(g, barrier, join) &&
           (is_bypassed_to_barrier(g, barrier, join) || has_busy_bypass(g, barrier, join));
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

bool has_divergent_approach(BarrierGraph *g, uint32_t barrier)
{
    uint32_t top = find_approach(g, barrier);
    Numbers found = {0};
    g->search++;
    visit(g, &found, top);
    for (uint32_t i = 0; i < found.count && g->steps_left > 0; i++) {
        const Block *block = &g->cfg->items[found.items[i]];
        if (i && block->successors.count > 1 &&
            variation_of(g->m, word(block->terminator, 1)) & DIVERGENT)
            return true;
        FOR_EACH (uint32_t, from, block->predecessors) {
            if (dominates(g->post_dominators, top, *from) &&
                !dominates(g->dominators, top, *from) && !g->cfg->items[*from].ends_in_wait)
                visit(g, &found, *from);
        }
    }
    return false;
}
