/* The vectorizer of Intel's CPU runtime looks for the place where the sides of a divergent branch
 * meet, and gives up early if both are long. A choice there between uniform values then counts as
 * uniform. An edge straight to that place, which is never taken, makes it look far enough. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "intel_cpu/scalar.h"
#include "intel_cpu/variance.h"
#include "rule.h"
#include "transform/detours.h"
#include "transform/hide.h"
#include "transform/report.h"

typedef struct Fork {
    Module *m;
    const Function *function;
    Cfg *cfg;
    const bool *calls_branches; /* by block: it has several blocks once its calls are inlined */
    const bool *leads_to_wait;  /* by block, made on demand */
    uint32_t block, join;
    uint32_t shortcuts;
    Detours detours;
    Variance variance; /* made on demand */
} Fork;

static bool has_phi(const Fork *f, uint32_t block)
{
    return block < f->cfg->count && next_phi(f->m, f->cfg->items[block].label);
}

/* Or a block in front of it that the optimizer will remove, since no value passes through it. */
static bool is_join(const Fork *f, uint32_t number)
{
    const Block *block = &f->cfg->items[number];
    uint32_t next = block->successors.count ? block->successors.items[0] : f->cfg->count;
    return number == f->join || (next == f->join && is_empty_block(f->m, block) &&
                                 !has_phi(f, number) && !has_phi(f, next));
}

/* The last block of a straight run, which the optimizer will merge into one. */
static uint32_t end_of_run(const Fork *f, uint32_t block)
{
    enum { MAX_STEPS = 8 };
    for (int step = 0; step < MAX_STEPS && !f->calls_branches[block]; step++) {
        BlockList next = f->cfg->items[block].successors;
        if (next.count != 1 || f->cfg->items[next.items[0]].predecessors.count != 1)
            break;
        block = next.items[0];
    }
    return block;
}

/* The block that a side's straight run leads to, `cfg->count` if it ends the function, or the side
 * itself if it branches first. */
static uint32_t after_run(const Fork *f, uint32_t side)
{
    uint32_t end = end_of_run(f, side);
    BlockList next = f->cfg->items[end].successors;
    if (f->calls_branches[end] || next.count > 1)
        return side;
    return next.count ? next.items[0] : f->cfg->count;
}

/* Most branches are a plain `if`, `if else` or return, and need no search for their join. */
static bool is_plain(const Fork *f, BlockList sides)
{
    uint32_t left = sides.items[0], right = sides.items[1];
    uint32_t after_left = after_run(f, left), after_right = after_run(f, right);
    if (after_left == f->cfg->count || after_right == f->cfg->count)
        return true;
    return sides.count == 2 &&
           (after_left == right || after_right == left || after_left == after_right);
}

/* Whether a side needs several blocks to reach the join. */
static bool is_long(const Fork *f, uint32_t side)
{
    if (is_join(f, side))
        return false;
    uint32_t end = end_of_run(f, side);
    if (f->calls_branches[end] || is_loop_header(loop_tree(f->m, f->cfg), side))
        return true;
    BlockList next = f->cfg->items[end].successors;
    return next.count && !is_join(f, next.items[0]) && !is_join(f, next.items[next.count - 1]);
}

/* Marks the blocks that dominate a barrier. */
static const bool *find_leads_to_wait(Module *m, Cfg *cfg)
{
    const DominatorTree *tree = dominator_tree(m, cfg, FORWARDS);
    bool *marks = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        bool waits = false;
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block])
            waits |= op(inst) == SpvOpControlBarrier;
        for (uint32_t at = block; waits && at < cfg->count && !marks[at]; at = tree->parent[at])
            marks[at] = true;
    }
    return marks;
}

/* With a barrier on one side, the branch cannot really diverge. */
static bool has_bad_sides(Fork *f)
{
    BlockList sides = f->cfg->items[f->block].successors;
    FOR_EACH (uint32_t, side, sides) {
        if (!is_long(f, *side))
            return false;
    }
    if (!f->leads_to_wait)
        f->leads_to_wait = find_leads_to_wait(f->m, f->cfg);
    FOR_EACH (uint32_t, side, sides) {
        if (f->leads_to_wait[*side] ||
            dominates(dominator_tree(f->m, f->cfg, FORWARDS), *side, f->block))
            return false;
    }
    return true;
}

/* A condition that did not change would be moved out of its loop, and the edge with it. A uniform
 * one on a new exit would bring on the bug of mixed-exits. Each tests for a number of its own, or
 * an outer one would imply an inner one. In an unrolled loop the zero's low bits become known. */
static Id make_never(Fork *f)
{
    enum { KNOWN_LOW_BITS = 20, MAX_NUMBER = 1023 };
    Module *m = f->m;
    if (!f->variance.m)
        f->variance = find_variance(m);
    Id zero = changing_zero(&f->variance, f->function);
    if (may_leave_loop_before_join(m, f->cfg, f->block) && can_make_divergent_zero(m))
        zero = flip_by(m, zero, divergent_zero(m));
    uint32_t number = (f->shortcuts++ % MAX_NUMBER + 1) << KNOWN_LOW_BITS;
    return compare(m, SpvOpIEqual, zero, constant(m, type_of(m, zero), number));
}

static void add_shortcut(Fork *f)
{
    Module *m = f->m;
    const Block *block = &f->cfg->items[f->block];
    Id side = label_id(&f->cfg->items[block->successors.items[0]]);
    cursor_before(m, block->terminator);
    Id never = make_never(f);
    Id detour = begin_detour(&f->detours, block, side);
    bool returns = f->join == f->cfg->count;
    Id join = returns ? new_id(m) : label_id(&f->cfg->items[f->join]);
    EMIT_STATEMENT(m, SpvOpBranchConditional, never, join, side);
    if (returns) {
        Id type = f->function->begin->type;
        EMIT_STATEMENT(m, SpvOpLabel, join);
        emit_return(m, is_void(m, type) ? 0 : undef(m, type));
    } else {
        add_dead_edge(&f->detours, detour, join);
    }
    take_detours(&f->detours, block);
    report_rewrite(m, block->terminator);
}

static const bool *find_calls_with_branches(Module *m, const Cfg *cfg)
{
    bool *found = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; has_op(m, SpvOpFunctionCall) && block < cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block])
            found[block] |= op(inst) == SpvOpFunctionCall &&
                            id_get(branching_functions(m), word(inst, FUNCTION_CALL_FUNCTION));
    }
    return found;
}

static void rewrite_function(Fork *f, const Function *function)
{
    Module *m = f->m;
    f->function = function;
    f->cfg = cfg_of(m, function);
    f->calls_branches = find_calls_with_branches(m, f->cfg);
    f->leads_to_wait = NULL;
    for (f->block = 0; f->block < f->cfg->count; f->block++) {
        const Block *block = &f->cfg->items[f->block];
        if (!forks(block) || is_plain(f, block->successors))
            continue;
        f->join = join_of(m, f->cfg, f->block);
        if (has_bad_sides(f) && may_diverge(m, test_of(block)))
            add_shortcut(f);
    }
}

static void shorten_divergent_joins(Module *m)
{
    Fork f = {m, .detours = detours_create(m)};
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(branching_functions(m), function->begin->id) && may_run(m, function) &&
            !stays_scalar(m, function))
            rewrite_function(&f, function);
    }
    repair_phis(&f.detours);
}

const Rule divergent_join_rule = {
    NAMED("divergent-join"),
    .run = shorten_divergent_joins,
    .summary = "show the vectorizer where two long sides meet",
    .explanation = "Where both sides of a divergent branch have loops or branches of their own, "
                   "Intel's CPU runtime can miss their join, and gives all work-items the same "
                   "value there. One side gets an edge straight to the join, which is never taken.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom =
        "all work-items get the same value after an `if else` with loops or branches on both sides",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
