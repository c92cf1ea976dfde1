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
        if (!is_kernel(m, caller->begin->id) || !is_in_entry_block(caller, inst_at(m, offset)))
            return true;
    }
    return false;
}

static bool has_conditional_barrier(BarrierGraph *g)
{
    uint32_t exit = g->cfg->count;
    for (uint32_t block = 0; block < g->cfg->count; block++) {
        if (is_return(g->cfg->items[block].terminator))
            exit = exit == g->cfg->count ? block : 0;
    }
    for (uint32_t block = 0; block < g->cfg->count; block++) {
        if (ends_in_wait(g->m, g->cfg, block) && !dominates(g->dominators, block, exit))
            return true;
    }
    return may_be_called_conditionally(g->m, g->function->begin->id);
}

bool survey_barriers(BarrierGraph *g, const Function *function)
{
    Module *m = g->m;
    g->function = function;
    g->cfg = cfg_of(m, function);
    g->dominators = dominator_tree(m, g->cfg, FORWARDS);
    if (!has_conditional_barrier(g))
        return false;
    g->post_dominators = dominator_tree(m, g->cfg, BACKWARDS);
    g->leads_to_barrier = NEW(&m->scratch, uint8_t, g->cfg->count + 1);
    for (uint32_t block = 0; block < g->cfg->count; block++)
        g->leads_to_barrier[block] = ends_in_wait(g->m, g->cfg, block);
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

    const Function *callee = function_of(m, def(m, inst->arg[0]));
    if (!id_get(&g->always_waits, inst->arg[0]) && callee->entry) {
        id_set(&g->always_waits, inst->arg[0], 1 + false);
        const Cfg *cfg = cfg_of(m, callee);
        bool *walls = NEW(&m->scratch, bool, cfg->count);
        uint8_t *returns = NEW(&m->scratch, uint8_t, cfg->count);
        for (uint32_t block = 0; block < cfg->count; block++) {
            walls[block] =
                ends_in_wait(m, cfg, block) && holds_group(g, cfg->items[block].terminator, depth + 1);
            returns[block] = is_return(cfg->items[block].terminator);
        }
        spread_marks(m, cfg, returns, walls, BACKWARDS);
        id_set(&g->always_waits, inst->arg[0], 1 + !returns[0]);
    }
    return id_get(&g->always_waits, inst->arg[0]) == 1 + true;
}

bool is_group_barrier(BarrierGraph *g, uint32_t block)
{
    return ends_in_wait(g->m, g->cfg, block) && g->dominators->size[block] &&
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

/* ---- Conditional barriers ---- */

static bool is_empty(const Module *m, const Block *block)
{
    FOR_EACH_IN_BLOCK (inst, block) {
        if (inst != block->label && inst != block->terminator && op(inst) != SpvOpPhi &&
            !is_remark(m, inst))
            return false;
    }
    return block->successors.count < 2;
}

uint32_t find_join(BarrierGraph *g, uint32_t barrier)
{
    uint32_t exit = g->cfg->count, join = barrier;
    while (join != exit && dominates(g->dominators, barrier, join) && --g->steps_left > 0)
        join = g->post_dominators->parent[join];
    for (uint32_t at = join;
         at != exit && is_empty(g->m, &g->cfg->items[at]) && --g->steps_left > 0;) {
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

Numbers find_blocks(BarrierGraph *g, uint32_t barrier, uint32_t join, bool past_barriers)
{
    Numbers found = {0};
    g->search++;
    visit(g, &found, barrier + 1);
    for (uint32_t i = 0; i < found.count; i++) {
        if (!past_barriers && ends_in_wait(g->m, g->cfg, found.items[i]))
            continue;
        FOR_EACH (uint32_t, next, g->cfg->items[found.items[i]].successors) {
            if (*next != join)
                visit(g, &found, *next);
        }
    }
    return found;
}

/* Whether work-items may part ways after the barrier, and leave its region before the next one. */
static bool leaves_divergently(BarrierGraph *g, uint32_t barrier, uint32_t join)
{
    bool diverges = false, leaves = false;
    Numbers tail = find_blocks(g, barrier, join, false);
    FOR_EACH (uint32_t, number, tail) {
        const Block *block = &g->cfg->items[*number];
        diverges = diverges || (block->successors.count > 1 &&
                                !is_uniform(g->m, word(block->terminator, 1)));
        leaves |= is_return(block->terminator);
        FOR_EACH (uint32_t, next, block->successors)
            leaves |= !dominates(g->dominators, barrier, *next);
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
        if (ends_in_wait(g->m, g->cfg, block) || !is_empty(g->m, &g->cfg->items[block]))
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

/* ---- Loops that can skip their barrier ---- */

/* Whether some turns of the loop from `header` to `latch` pass a barrier and others none. */
static bool has_optional_barrier(BarrierGraph *g, uint32_t header, uint32_t latch)
{
    bool meets_barrier = false, meets_header = false;
    Numbers found = {0};
    g->search++;
    visit(g, &found, latch);
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t block = found.items[i];
        if (ends_in_wait(g->m, g->cfg, block)) {
            meets_barrier |= is_group_barrier(g, block);
        } else if (block == header) {
            meets_header = true;
        } else {
            FOR_EACH (uint32_t, from, g->cfg->items[block].predecessors)
                visit(g, &found, *from);
        }
    }
    return meets_barrier && meets_header;
}

uint32_t find_open_loop(BarrierGraph *g)
{
    Module *m = g->m;
    bool *cuts = NEW(&m->scratch, bool, g->cfg->count);
    uint8_t *returns_freely = NEW(&m->scratch, uint8_t, g->cfg->count);
    for (uint32_t block = 0; block < g->cfg->count; block++) {
        cuts[block] = ends_in_wait(g->m, g->cfg, block);
        returns_freely[block] = is_return(g->cfg->items[block].terminator);
    }
    spread_marks(m, g->cfg, returns_freely, cuts, BACKWARDS);
    for (uint32_t latch = g->cfg->count; latch--;) {
        FOR_EACH (uint32_t, header, g->cfg->items[latch].successors) {
            if (returns_freely[*header] && g->leads_to_barrier[*header] && g->steps_left > 0 &&
                dominates(g->dominators, *header, latch) &&
                has_optional_barrier(g, *header, latch))
                return *header;
        }
    }
    return g->cfg->count;
}

static bool runs_once_for_all(BarrierGraph *g, uint32_t block)
{
    if (!dominates(g->post_dominators, block, 0))
        return false;
    Numbers found = {0};
    g->search++;
    visit(g, &found, block);
    for (uint32_t i = 0; i < found.count; i++) {
        FOR_EACH (uint32_t, next, g->cfg->items[found.items[i]].successors) {
            if (*next == block)
                return false;
            visit(g, &found, *next);
        }
    }
    return true;
}

uint32_t find_common_block(BarrierGraph *g, uint32_t block)
{
    Id function = g->function->begin->id;
    if (may_be_called_conditionally(g->m, function) || has_unseen_callers(g->m, function))
        return g->cfg->count;
    while (block != g->cfg->count && (g->steps_left <= 0 || !runs_once_for_all(g, block)))
        block = g->post_dominators->parent[block];
    return block;
}
