/* PoCL adds barriers to a loop with a shared exit test if it takes all work-items to reach it
 * together. It is wrong about some, as inside a divergent loop, and elsewhere its barriers bring on
 * the bug of barrier-tail. It leaves a loop alone whose test seems to depend on the local id. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/lockstep.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/hide.h"
#include "transform/report.h"

/* Marks the blocks between a branch and its join. The mark is the join, plus 1, so that an outer
 * branch can step over them. */
static void mark_until_join(Module *m, Cfg *cfg, uint32_t branch, uint32_t *joins, Numbers *work)
{
    uint32_t join = join_of(m, cfg, branch);
    FOR_EACH (uint32_t, next, cfg->items[branch].successors)
        PUSH(&m->scratch, *work, *next);
    while (work->count) {
        uint32_t block = POP(*work);
        if (block == join || block == cfg->count || joins[block] == join + 1)
            continue;
        if (!joins[block]) {
            FOR_EACH (uint32_t, next, cfg->items[block].successors)
                PUSH(&m->scratch, *work, *next);
        } else if (dominates(dominator_tree(m, cfg, BACKWARDS), join, joins[block] - 1)) {
            PUSH(&m->scratch, *work, joins[block] - 1); /* past an inner region */
        } else {
            continue;
        }
        joins[block] = join + 1;
    }
}

static uint32_t skip_empty_blocks(const Module *m, const Cfg *cfg, uint32_t block)
{
    enum { MAX_STEPS = 8 };
    for (int step = 0; step < MAX_STEPS && block < cfg->count; step++) {
        if (!cfg->items[block].successors.count || !is_empty_block(m, &cfg->items[block]))
            break;
        block = cfg->items[block].successors.items[0];
    }
    return block;
}

/* Marks the blocks that dominate the branch but not its join. A barrier there would have a region
 * that work-items leave by different edges. */
static void mark_open_ended(Module *m, Cfg *cfg, uint32_t branch, bool *is_open_ended)
{
    uint32_t join = skip_empty_blocks(m, cfg, join_of(m, cfg, branch));
    if (join == cfg->count)
        return;
    const DominatorTree *tree = dominator_tree(m, cfg, FORWARDS);
    for (uint32_t at = branch; !is_open_ended[at] && !dominates(tree, at, join);
         at = tree->parent[at])
        is_open_ended[at] = true;
}

/* Changing the bound, and not the test, lets the optimizer still count the turns. */
static void disguise_test(Module *m, const Function *function, const Inst *branch)
{
    Id condition = word(branch, 1);
    if (!can_read_built_in(m, SpvBuiltInLocalInvocationId)) {
        report_left(m, branch, "the local id is not an input of three size_t");
        return;
    }
    const Inst *test = def(m, condition);
    bool has_bound = op(test) >= SpvOpIEqual && op(test) <= SpvOpSLessThanEqual &&
                     int_width(m, type_of(m, test->arg[1]));
    Id zero = divergent_zero(m, function, has_bound ? int_width(m, type_of(m, test->arg[1])) : 32);
    cursor_before(m, branch);
    if (has_bound)
        condition =
            compare(m, op(test), test->arg[0], binary(m, SpvOpBitwiseXor, test->arg[1], zero));
    else
        condition = flip_unless_zero(m, condition, zero);
    edit_operands(m, branch)[1] = condition;
    report_rewrite(m, branch);
}

/* Finds the shared tests and the calls where a barrier would do harm. */
static void find_harmful(Module *m, const Function *function, IdMap *tests, IdMap *callees)
{
    Cfg *cfg = cfg_of(m, function);
    const uint8_t *lockstep = lockstep_of(m, function).blocks;
    uint32_t *runs_apart = NEW(&m->scratch, uint32_t, cfg->count);
    bool *is_open_ended = NEW(&m->scratch, bool, cfg->count + 1);
    bool has_open_end = false;
    Numbers work = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (lockstep[block] & PARTING && !runs_apart[block]) {
            mark_until_join(m, cfg, block, runs_apart, &work);
            mark_open_ended(m, cfg, block, is_open_ended);
            has_open_end |= is_open_ended[block];
        }
    }
    for (uint32_t block = 0; block < cfg->count; block++) {
        const Inst *last = cfg->items[block].terminator;
        /* PoCL also adds a barrier to the branch that leads to a loop. */
        if (has_open_end)
            is_open_ended[block] |= is_open_ended[dominator_tree(m, cfg, FORWARDS)->parent[block]];
        if (!lockstep[block] || (!runs_apart[block] && !is_open_ended[block]))
            continue;
        if (lockstep[block] & SHARED_TEST)
            id_set(tests, label_id(&cfg->items[block]), true);
        else if (op(last) == SpvOpFunctionCall)
            id_set(callees, last->arg[0], true);
    }
}

static void disguise_harmful_tests(Module *m)
{
    IdMap tests = id_map(m, &m->scratch), callees = tests;
    FOR_EACH_FUNCTION (function, m) {
        if (lockstep_of(m, function).contents & DIVISION)
            find_harmful(m, function, &tests, &callees);
    }
    if (is_empty_map(&tests) && is_empty_map(&callees))
        return;
    mark_callees(m, &callees);

    FOR_EACH_FUNCTION (function, m) {
        const uint8_t *lockstep = lockstep_of(m, function).blocks;
        const Cfg *cfg = lockstep ? cfg_of(m, function) : NULL;
        for (uint32_t block = 0; cfg && block < cfg->count; block++) {
            if (lockstep[block] & SHARED_TEST && (id_get(&callees, function->begin->id) ||
                                                  id_get(&tests, label_id(&cfg->items[block]))))
                disguise_test(m, function, cfg->items[block].terminator);
        }
    }
}

/* A disguised loop is a divergent one to the loops inside it. */
static void disguise_uniform_loops(Module *m)
{
    enum { MAX_ROUNDS = 8 };
    int rounds = 0;
    do
        disguise_harmful_tests(m);
    while (++rounds < MAX_ROUNDS && commit(m));
}

const Rule uniform_loop_rule = {
    NAMED("uniform-loop"),
    .run = disguise_uniform_loops,
    .summary = "keep barriers out of a loop that is reached apart",
    .explanation = "PoCL adds barriers to a loop whose exit test all work-items share, even inside "
                   "a divergent loop, and the results are wrong. The bound is xored with a zero "
                   "that seems to depend on the local id.",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("VariableUniformityAnalysis.cc")},
};
