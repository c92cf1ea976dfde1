/* PoCL gives each edge that leaves a conditional barrier's region its own copy of the rest of the
 * kernel, and then expects all work-items to take the same one. Edges to a single block are mostly
 * safe, but its optimizer makes two blocks of one where the other arm ends in similar code.
 *
 * The cure is one way out, held open by a barrier. Exactly the work-items that passed the first
 * barrier reach the new one, and a valid kernel brings the whole group to the first. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/symbols.h"
#include "analysis/uniformity.h"
#include "passes.h"
#include "transform/funnel.h"
#include "transform/lower.h"

enum { MAX_CALL_DEPTH = 16, MAX_ROUNDS = 16, STEPS_PER_BLOCK = 256 };

typedef struct Tails {
    Module *m;
    IdMap built_ins;
    IdMap always_waits; /* by function: 0 until known, then 1 + the answer */
    Numbers copied_in;  /* the indices of functions that got copies of blocks */
    bool is_last_round, needs_another_round;

    const Function *function;
    Cfg cfg;
    DominatorTree dominators, post_dominators;
    uint32_t *visited, search; /* the last search that met each block */
    bool *is_edited;
    uint8_t *leads_to_barrier;
    int64_t steps_left; /* keeps the searches of one function linear in total */
} Tails;

/* A barrier for the whole group, or a call that cannot return without passing one. */
static bool holds_whole_group(Tails *t, const Inst *inst, int depth)
{
    Module *m = t->m;
    uint64_t scope;
    if (op(inst) == SpvOpControlBarrier)
        return literal_bits(m, word(inst, 1), &scope) && scope == SpvScopeWorkgroup;
    if (op(inst) != SpvOpFunctionCall || depth == MAX_CALL_DEPTH)
        return false;

    const Function *callee = function_of(m, def(m, inst->arg[0]));
    if (!id_get(&t->always_waits, inst->arg[0]) && callee->entry) {
        id_set(&t->always_waits, inst->arg[0], 1 + false);
        Cfg cfg = build_barrier_cfg(m, callee, waiting_functions(m));
        bool *walls = NEW(&m->scratch, bool, cfg.count);
        uint8_t *returns = NEW(&m->scratch, uint8_t, cfg.count);
        for (uint32_t block = 0; block < cfg.count; block++) {
            walls[block] = ends_in_cut(&cfg, block) &&
                           holds_whole_group(t, cfg.items[block].terminator, depth + 1);
            returns[block] = is_return(cfg.items[block].terminator);
        }
        spread_marks(m, &cfg, returns, walls, BACKWARDS);
        id_set(&t->always_waits, inst->arg[0], 1 + !returns[0]);
    }
    return id_get(&t->always_waits, inst->arg[0]) == 1 + true;
}

static bool is_empty(const Module *m, const Block *block)
{
    FOR_EACH_IN_BLOCK (inst, block) {
        if (inst != block->label && inst != block->terminator && op(inst) != SpvOpPhi &&
            !is_remark(m, inst))
            return false;
    }
    return op(block->terminator) != SpvOpSwitch;
}

/* The first block outside the barrier's region that every path from it reaches. Empty blocks are
 * passed over, as the driver will remove them. */
static uint32_t find_join(Tails *t, uint32_t barrier)
{
    uint32_t exit = t->cfg.count, join = barrier;
    while (join != exit && dominates(&t->dominators, barrier, join) && --t->steps_left > 0)
        join = t->post_dominators.parent[join];
    for (uint32_t at = join;
         at != exit && is_empty(t->m, &t->cfg.items[at]) && --t->steps_left > 0;) {
        const Block *block = &t->cfg.items[at];
        if (op(block->terminator) == SpvOpReturn)
            return exit;
        if (op(block->terminator) != SpvOpBranch ||
            dominates(&t->dominators, block->successors.items[0], at))
            break;
        if (!dominates(&t->dominators, at, block->successors.items[0]))
            join = block->successors.items[0];
        at = block->successors.items[0];
    }
    return join;
}

static void visit(Tails *t, Numbers *found, uint32_t block)
{
    t->steps_left--;
    if (t->visited[block] != t->search) {
        t->visited[block] = t->search;
        PUSH(&t->m->scratch, *found, block);
    }
}

/* The blocks from a barrier to its join, in breadth-first order. */
static Numbers find_blocks(Tails *t, uint32_t barrier, uint32_t join, bool past_barriers)
{
    Numbers found = {0};
    t->search++;
    visit(t, &found, barrier + 1);
    for (uint32_t i = 0; i < found.count; i++) {
        if (!past_barriers && ends_in_cut(&t->cfg, found.items[i]))
            continue;
        FOR_EACH (uint32_t, next, t->cfg.items[found.items[i]].successors) {
            if (*next != join)
                visit(t, &found, *next);
        }
    }
    return found;
}

/* Whether work-items may part ways after the barrier, and leave its region before the next one. */
static bool leaves_divergently(Tails *t, uint32_t barrier, uint32_t join)
{
    bool diverges = false, leaves = false;
    Numbers tail = find_blocks(t, barrier, join, false);
    FOR_EACH (uint32_t, number, tail) {
        const Block *block = &t->cfg.items[*number];
        diverges = diverges || (block->successors.count > 1 &&
                                !is_uniform(t->m, &t->built_ins, word(block->terminator, 1)));
        leaves |= is_return(block->terminator);
        FOR_EACH (uint32_t, next, block->successors)
            leaves |= !dominates(&t->dominators, barrier, *next);
    }
    return diverges && leaves;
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

/* Whether a path around the barrier runs code of its own before the join. */
static bool has_busy_bypass(Tails *t, uint32_t barrier, uint32_t join)
{
    Numbers found = {0};
    t->search++;
    if (join < t->cfg.count) {
        FOR_EACH (uint32_t, from, t->cfg.items[join].predecessors)
            visit(t, &found, *from);
    } else if (may_be_called_conditionally(t->m, t->function->begin->id)) {
        return true;
    } else {
        for (uint32_t block = 0; block < t->cfg.count; block++, t->steps_left--) {
            if (is_return(t->cfg.items[block].terminator))
                visit(t, &found, block);
        }
    }
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t block = found.items[i];
        if (dominates(&t->dominators, barrier, block) || dominates(&t->dominators, block, barrier))
            continue;
        if (ends_in_cut(&t->cfg, block) || !is_empty(t->m, &t->cfg.items[block]))
            return true;
        FOR_EACH (uint32_t, from, t->cfg.items[block].predecessors)
            visit(t, &found, *from);
    }
    return false;
}

/* Where a path around the barrier goes on to another one, even edges to a single block go wrong.
 * The way into a loop whose every turn passes the barrier is no such path. */
static bool is_bypassed_to_barrier(Tails *t, uint32_t barrier, uint32_t join)
{
    if (join == t->cfg.count || !dominates(&t->dominators, join, barrier))
        return t->leads_to_barrier[join];
    FOR_EACH (uint32_t, from, t->cfg.items[join].predecessors) {
        if (dominates(&t->dominators, join, *from) && !dominates(&t->dominators, barrier, *from))
            return true;
    }
    return false;
}

/* Another region's rewrite may yet remove the obstacle. */
static void leave(Tails *t, const Inst *barrier, const char *obstacle)
{
    t->needs_another_round = true;
    if (t->is_last_round)
        report_left(t->m, barrier, "%s", obstacle);
}

static void funnel_tail(Tails *t, uint32_t barrier, uint32_t join)
{
    Module *m = t->m;
    Region region = {.function = t->function, .cfg = &t->cfg, .join = join};
    Numbers blocks = find_blocks(t, barrier, join, true);
    bool overlaps = t->is_edited[join];
    FOR_EACH (uint32_t, block, blocks) {
        if (dominates(&t->dominators, barrier, *block))
            PUSH(&m->scratch, region.own, *block);
        else if (dominates(&t->dominators, *block, barrier))
            return; /* PoCL ends each turn of a loop with a barrier of its own */
        else
            PUSH(&m->scratch, region.shared, *block);
        overlaps |= t->is_edited[*block];
    }

    const Inst *inst = t->cfg.items[barrier].terminator;
    const char *obstacle = funnel_obstacle(m, &region);
    if (!obstacle && overlaps)
        obstacle = "too many barrier regions overlap it";
    if (obstacle) {
        leave(t, inst, obstacle);
        return;
    }
    add_funnel(m, &region);
    report_rewrite(m, inst);
    if (region.shared.count)
        PUSH(&m->scratch, t->copied_in, function_index(m, t->function));
    t->is_edited[join] = true;
    FOR_EACH (uint32_t, block, blocks)
        t->is_edited[*block] = true;
}

/* Whether some turns of the loop from `header` to `latch` pass a barrier and others none. */
static bool has_optional_barrier(Tails *t, uint32_t header, uint32_t latch)
{
    bool meets_barrier = false, meets_header = false;
    Numbers found = {0};
    t->search++;
    visit(t, &found, latch);
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t block = found.items[i];
        if (ends_in_cut(&t->cfg, block)) {
            meets_barrier |= holds_whole_group(t, t->cfg.items[block].terminator, 0);
        } else if (block == header) {
            meets_header = true;
        } else {
            FOR_EACH (uint32_t, from, t->cfg.items[block].predecessors)
                visit(t, &found, *from);
        }
    }
    return meets_barrier && meets_header;
}

/* The header of such a loop that a return follows with no barrier between, or `cfg.count`. */
static uint32_t find_open_loop(Tails *t)
{
    Module *m = t->m;
    bool *cuts = NEW(&m->scratch, bool, t->cfg.count);
    uint8_t *returns_freely = NEW(&m->scratch, uint8_t, t->cfg.count);
    for (uint32_t block = 0; block < t->cfg.count; block++) {
        cuts[block] = ends_in_cut(&t->cfg, block);
        returns_freely[block] = is_return(t->cfg.items[block].terminator);
    }
    spread_marks(m, &t->cfg, returns_freely, cuts, BACKWARDS);
    for (uint32_t latch = t->cfg.count; latch--;) {
        FOR_EACH (uint32_t, header, t->cfg.items[latch].successors) {
            if (returns_freely[*header] && t->leads_to_barrier[*header] && t->steps_left > 0 &&
                dominates(&t->dominators, *header, latch) &&
                has_optional_barrier(t, *header, latch))
                return *header;
        }
    }
    return t->cfg.count;
}

static bool runs_once_for_all(Tails *t, uint32_t block)
{
    if (!dominates(&t->post_dominators, block, 0))
        return false;
    Numbers found = {0};
    t->search++;
    visit(t, &found, block);
    for (uint32_t i = 0; i < found.count; i++) {
        FOR_EACH (uint32_t, next, t->cfg.items[found.items[i]].successors) {
            if (*next == block)
                return false;
            visit(t, &found, *next);
        }
    }
    return true;
}

/* The first work-item skips what follows such a loop, unless a barrier comes first. It is safe
 * where every work-item of the kernel passes exactly once. Returns whether it added one. */
static bool close_loop(Tails *t, uint32_t header)
{
    Module *m = t->m;
    Id function = t->function->begin->id;
    uint32_t exit = t->cfg.count, block = header;
    if (may_be_called_conditionally(m, function) || has_unseen_callers(m, function))
        block = exit;
    while (block != exit && (t->steps_left <= 0 || !runs_once_for_all(t, block)))
        block = t->post_dominators.parent[block];
    if (block == exit) {
        leave(t, t->cfg.items[header].terminator,
              "a loop can skip its barrier, and no place after it is certain to be reached by all");
        return false;
    }
    cursor_after(m, last_phi(m, t->cfg.items[block].label));
    emit_group_barrier(m);
    report_rewrite(m, t->cfg.items[header].terminator);
    t->needs_another_round = true;
    return true;
}

/* In most kernels every path passes every barrier, and nothing has a bypass. */
static bool has_conditional_barrier(Tails *t)
{
    uint32_t exit = t->cfg.count;
    for (uint32_t block = 0; block < t->cfg.count; block++) {
        if (is_return(t->cfg.items[block].terminator))
            exit = exit == t->cfg.count ? block : 0;
    }
    for (uint32_t block = 0; block < t->cfg.count; block++) {
        if (ends_in_cut(&t->cfg, block) && !dominates(&t->dominators, block, exit))
            return true;
    }
    return may_be_called_conditionally(t->m, t->function->begin->id);
}

static void funnel_function(Tails *t, const Function *function)
{
    Module *m = t->m;
    t->function = function;
    t->cfg = build_barrier_cfg(m, function, waiting_functions(m));
    t->dominators = build_dominator_tree(m, &t->cfg, FORWARDS);
    if (!has_conditional_barrier(t))
        return;
    t->post_dominators = build_dominator_tree(m, &t->cfg, BACKWARDS);
    t->leads_to_barrier = NEW(&m->scratch, uint8_t, t->cfg.count + 1);
    for (uint32_t block = 0; block < t->cfg.count; block++)
        t->leads_to_barrier[block] = ends_in_cut(&t->cfg, block);
    spread_marks(m, &t->cfg, t->leads_to_barrier, NULL, BACKWARDS);
    t->visited = NEW(&m->scratch, uint32_t, t->cfg.count);
    t->is_edited = NEW(&m->scratch, bool, t->cfg.count + 1);
    t->steps_left = (int64_t)t->cfg.count * STEPS_PER_BLOCK;

    uint32_t header = find_open_loop(t);
    if (header < t->cfg.count && close_loop(t, header))
        return;
    for (uint32_t barrier = t->cfg.count; barrier--;) {
        const Inst *inst = t->cfg.items[barrier].terminator;
        if (!ends_in_cut(&t->cfg, barrier) || !t->dominators.size[barrier] ||
            !holds_whole_group(t, inst, 0))
            continue;
        uint32_t join = find_join(t, barrier);
        if (t->steps_left <= 0) {
            leave(t, inst, "its function has too many barriers to search");
            return;
        }
        if (leaves_divergently(t, barrier, join) &&
            (is_bypassed_to_barrier(t, barrier, join) || has_busy_bypass(t, barrier, join)))
            funnel_tail(t, barrier, join);
    }
}

/* Regions that overlap take turns, each on the result of the last. */
void funnel_barrier_tails(Module *m)
{
    bool is_settled = false;
    for (int round = 1; has_op(m, SpvOpControlBarrier); round++) {
        Tails t = {.m = m, .always_waits = id_map(m, &m->scratch)};
        t.built_ins = find_decorated(m, &m->scratch, SpvDecorationBuiltIn, ANY_VALUE);
        t.is_last_round = is_settled || round == MAX_ROUNDS;
        FOR_EACH_FUNCTION (function, m) {
            if (id_get(waiting_functions(m), function->begin->id) && function->entry)
                funnel_function(&t, function);
        }
        is_settled = !commit(m);
        for (uint32_t i = 0; i < t.copied_in.count; i++) {
            if (!i || t.copied_in.items[i] != t.copied_in.items[i - 1])
                restore_block_order(m, &m->functions.items[t.copied_in.items[i]]);
        }
        commit(m);
        if (t.is_last_round || !t.needs_another_round)
            return;
    }
}
