#include "pocl/safe_shapes.h"
#include "analysis/control_dependence.h"
#include "analysis/dominance.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"

void append_shape(Shape *shape, Shape next, const Inst *at)
{
    shape->has_several |= next.has_several || (shape->last_barrier && next.last_barrier);
    shape->is_conditional |= next.is_conditional;
    shape->is_skipped_in_loop |= next.is_skipped_in_loop;
    shape->is_irreducible |= next.is_irreducible;
    shape->is_in_irreducible |= next.is_in_irreducible;
    if (!shape->skipped_in_divergent_loop)
        shape->skipped_in_divergent_loop = next.skipped_in_divergent_loop;
    if (next.last_barrier)
        shape->last_barrier = at;
    if (next.ending != AFTER_NOTHING)
        shape->ending = next.ending;
    if (!shape->culprit) {
        shape->culprit = next.culprit;
        shape->flaw = next.flaw;
    }
}

typedef struct Judge {
    Module *m;
    Cfg *cfg;
    const Shape *blocks;
    const LoopTree *loops;
    const IdLists *deciders;
    const uint32_t *joins; /* the tree of post-dominators */
    Shape *shape;
    bool *has_barrier; /* by the header of a loop */
    bool *decides;     /* by block: its branch decides on a barrier, or on a branch that does */
} Judge;

/* PoCL ends each iteration of a loop that has a barrier with one of its own. */
static Ending ending_after(const Judge *j, uint32_t block, Ending before)
{
    if (forks(&j->cfg->items[block]) && !j->decides[block])
        return AFTER_BRANCH;
    if (j->decides[block] && is_exiting(j->cfg, block))
        return AFTER_BARRIER;
    return j->blocks[block].ending != AFTER_NOTHING ? j->blocks[block].ending : before;
}

static bool has_other_way_in(const Judge *j, uint32_t block, uint32_t branch)
{
    FOR_EACH_LISTED (decider, j->deciders, block) {
        if (decider != branch && !(is_exiting(j->cfg, decider) &&
                                   loop_contains(j->loops, j->loops->innermost[decider], block)))
            return true;
    }
    return false;
}

static const char OPEN_ARM[] = "another branch follows a conditional barrier, or lies beside it";

static const char *flaw_of_if(const Judge *j, uint32_t branch)
{
    const char *flaw = NULL;
    FOR_EACH (uint32_t, start, j->cfg->items[branch].successors) {
        OpenArm arm = {branch, *start, false};
        Ending ending = AFTER_NOTHING;
        for (uint32_t block = *start; block != j->joins[branch] && block != j->cfg->count;
             block = j->joins[block]) {
            if (has_other_way_in(j, block, branch))
                return "several branches lead to the code around a barrier";
            ending = ending_after(j, block, ending);
            arm.always_waits |= j->blocks[block].last_barrier && !j->blocks[block].is_conditional;
        }
        if (ending == AFTER_BRANCH) {
            PUSH(&j->m->version_arena, j->shape->open_arms, arm);
            flaw = OPEN_ARM;
        }
    }
    return flaw;
}

static const char *flaw_of_exit(const Judge *j, uint32_t block)
{
    const Loop *loop = j->loops->innermost[block];
    if (loop->exit_count > 1 || leaves_loop(j->cfg, loop->parent, block))
        return "a loop with a barrier has several exits";
    if (loop->latch_count > 1 ||
        !dominates(dominator_tree(j->m, j->cfg, FORWARDS), block, loop->latch))
        return "the iterations of a loop with a barrier end in several ways";
    return NULL;
}

static const char *flaw_of_branch(const Judge *j, uint32_t block)
{
    const Block *branch = &j->cfg->items[block];
    if (may_diverge(j->m, test_of(branch)))
        return "a branch that may diverge decides on a barrier";
    if (branch->successors.count > 2)
        return "a switch decides on a barrier";
    return is_exiting(j->cfg, block) ? flaw_of_exit(j, block) : flaw_of_if(j, block);
}

static void note_flaw(Shape *shape, const Inst *culprit, const char *flaw)
{
    append_shape(
        shape,
        (Shape){.is_conditional = true, .has_several = true, .culprit = culprit, .flaw = flaw},
        NULL);
}

static void note_skip(const Judge *j, Shape *shape, uint32_t header, const Inst *at)
{
    shape->is_skipped_in_loop = true;
    if (!shape->skipped_in_divergent_loop && may_diverge(j->m, label_id(&j->cfg->items[header])))
        shape->skipped_in_divergent_loop = at;
}

/* The optimizer puts a loop that is tested before its end under an `if`. */
static void note_bypass(const Judge *j, Shape *shape, uint32_t block)
{
    enum { MAX_STEPS = 16 };
    const Loop *loop = j->loops->innermost[block];
    if (is_exiting(j->cfg, block) && j->cfg->items[block].successors.count == 2) {
        if (loop->latch == block && loop->latch_count == 1)
            return;
        loop = loop->parent;
    }
    shape->is_conditional = true;
    for (int step = 0; loop && !j->has_barrier[loop->header] && step < MAX_STEPS; step++)
        loop = loop->parent;
    if (loop)
        note_skip(j, shape, loop->header, j->cfg->items[block].terminator);
}

static void note_barriers_in(const Judge *j, Shape *shape, uint32_t block)
{
    const Shape *own = &j->blocks[block];
    const Loop *loop = j->loops->innermost[block];
    for (const Loop *around = loop; around && !j->has_barrier[around->header];
         around = around->parent)
        j->has_barrier[around->header] = true;
    if (!are_deciders_known(j->m, j->cfg, block)) {
        note_flaw(shape, own->last_barrier, "it is unclear which branches decide on a barrier");
        if (loop)
            note_skip(j, shape, block, own->last_barrier);
    }
    shape->is_in_irreducible |= j->loops->irreducible && j->loops->irreducible[block];
    if (own->is_skipped_in_loop)
        note_skip(j, shape, block, own->last_barrier);
    if (own->is_conditional && loop)
        note_skip(j, shape, loop->header, own->last_barrier);
}

static void judge(const Judge *j, Numbers with_barriers)
{
    Shape *shape = j->shape;
    FOR_EACH (uint32_t, block, with_barriers)
        note_barriers_in(j, shape, *block);

    Numbers deciding = mark_all_deciders(j->m, j->cfg, with_barriers, j->decides);
    bool is_beyond_repair = shape->culprit && shape->flaw != OPEN_ARM;
    FOR_EACH (uint32_t, block, deciding) {
        const char *flaw = is_beyond_repair ? NULL : flaw_of_branch(j, *block);
        is_beyond_repair |= flaw && flaw != OPEN_ARM;
        if (flaw)
            note_flaw(shape, j->cfg->items[*block].terminator, flaw);
        note_bypass(j, shape, *block);
    }
    if (is_beyond_repair)
        shape->open_arms.count = 0;
    shape->ending = AFTER_NOTHING;
    for (uint32_t block = 0; block != j->cfg->count; block = j->joins[block])
        shape->ending = ending_after(j, block, shape->ending);
}

Shape shape_of_function(Module *m, Cfg *cfg, const Shape *blocks)
{
    Shape shape = {.is_irreducible = loop_tree(m, cfg)->irreducible != NULL};
    Numbers with_barriers = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        append_shape(&shape, blocks[block], blocks[block].last_barrier);
        if (blocks[block].last_barrier)
            PUSH(&m->scratch, with_barriers, block);
        else if (forks(&cfg->items[block]))
            shape.ending = AFTER_BRANCH;
    }
    if (shape.last_barrier && shape.is_irreducible)
        note_flaw(&shape, shape.last_barrier,
                  "there is a barrier, and a loop with several entries");
    if (!shape.last_barrier || cfg->count == 1)
        return shape;
    Judge j = {m,
               cfg,
               blocks,
               loop_tree(m, cfg),
               &control_dependence(m, cfg)->deciders,
               dominator_tree(m, cfg, BACKWARDS)->parent,
               &shape,
               NEW(&m->scratch, bool, cfg->count),
               NEW(&m->scratch, bool, cfg->count)};
    judge(&j, with_barriers);
    return shape;
}
