#include "analysis/lockstep.h"
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"

enum { MAX_CALL_DEPTH = 32, ANY_CONTENTS = 31 };

typedef struct Survey {
    Module *m;
    Numbers roots; /* function indices */
    Numbers work;
} Survey;

static void reach(Survey *s, const Cfg *cfg, uint8_t *blocks, uint32_t block)
{
    if (block < cfg->count && !blocks[block]) {
        blocks[block] = TOGETHER;
        PUSH(&s->m->scratch, s->work, block);
    }
}

/* A MIXED test may lose its divergence, as the first one of an unoptimized loop often does. */
static uint8_t *find_blocks_together(Survey *s, Cfg *cfg)
{
    Module *m = s->m;
    uint8_t *blocks = NEW(&m->version_arena, uint8_t, cfg->count);
    reach(s, cfg, blocks, 0);
    while (s->work.count) {
        uint32_t number = POP(s->work);
        const Block *block = &cfg->items[number];
        Facts test = block->successors.count > 1 ? variation_of(m, word(block->terminator, 1)) : 0;
        if (test & DIVERGENT) {
            blocks[number] |= PARTING;
            reach(s, cfg, blocks, join_of(m, cfg, number));
        }
        if ((test & (DIVERGENT | MIXED)) != DIVERGENT) {
            FOR_EACH (uint32_t, next, block->successors)
                reach(s, cfg, blocks, *next);
        }
    }
    return blocks;
}

/* The successor that always leads back to this block, as a loop's body does to its only test. */
static uint32_t find_loop_body(Module *m, Cfg *cfg, uint32_t block)
{
    if (op(cfg->items[block].terminator) == SpvOpBranchConditional) {
        FOR_EACH (uint32_t, next, cfg->items[block].successors) {
            if (dominates(dominator_tree(m, cfg, BACKWARDS), block, *next))
                return *next;
        }
    }
    return cfg->count;
}

static uint32_t add_contents(Module *m, Cfg *cfg, uint32_t all, uint32_t more, uint32_t block)
{
    if (!(more & DIVISION))
        return all | more;
    bool is_certain = !block || dominates(dominator_tree(m, cfg, BACKWARDS), block, 0);
    return all | more | (all & DIVISION ? SEQUEL : 0) | (is_certain ? 0 : CONDITIONAL_DIVISION);
}

static bool is_shared_counter(Module *m, Id value)
{
    return (variation_of(m, value) & (DIVERGENT | CHANGING)) == CHANGING;
}

/* A test at the top keeps some work-items out, unless the optimizer sees that the first passes. */
static bool may_enter_together(Module *m, const Cfg *cfg, uint32_t block)
{
    const Inst *test = def(m, word(cfg->items[block].terminator, 1));
    if (!is_loop_header(cfg, block) || is_latch(cfg, block))
        return true;
    return op(test) >= SpvOpIEqual && op(test) <= SpvOpSLessThanEqual &&
           (is_shared_counter(m, test->arg[0]) || is_shared_counter(m, test->arg[1]));
}

static void survey_branch(Module *m, const Function *function, Lockstep *found, uint32_t block)
{
    Cfg *cfg = cfg_of(m, function);
    LoopSpan span = loop_span(m, function);
    uint32_t offset = offset_of(m, cfg->items[block].terminator);
    uint32_t body =
        offset > span.first && offset <= span.last ? find_loop_body(m, cfg, block) : cfg->count;
    if (body < cfg->count && !(found->blocks[block] & PARTING)) {
        found->blocks[block] |= SHARED_TEST;
        found->contents = add_contents(m, cfg, found->contents, DIVISION, body);
        return;
    }
    if (found->contents & DIVISION)
        found->contents |= SEQUEL;
    if (body < cfg->count && may_enter_together(m, cfg, block))
        found->contents |= PARTED_LOOP;
}

static uint32_t survey(Survey *s, const Function *function, int depth)
{
    Module *m = s->m;
    Lockstep *found = &m->cache.lockstep[function_index(m, function)];
    if (found->blocks || !function->entry || !id_get(divided_functions(m), function->begin->id))
        return found->contents;
    if (depth == MAX_CALL_DEPTH) {
        PUSH(&m->scratch, s->roots, function_index(m, function));
        return ANY_CONTENTS;
    }

    Cfg *cfg = cfg_of(m, function);
    found->blocks = find_blocks_together(s, cfg);
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (!found->blocks[block] && !cfg->items[block].ends_in_wait)
            continue;
        const Inst *last = cfg->items[block].terminator;
        if (is_loop_header(cfg, block))
            found->contents |= LOOP_TOGETHER;
        if (cfg->items[block].ends_in_cut) {
            uint32_t more = op(last) == SpvOpFunctionCall
                                ? survey(s, function_named(m, last->arg[0]), depth + 1)
                                : DIVISION;
            found->contents = add_contents(m, cfg, found->contents, more, block);
        } else if (cfg->items[block].successors.count > 1) {
            survey_branch(m, function, found, block);
        }
    }
    return found->contents;
}

Lockstep lockstep_of(Module *m, const Function *function)
{
    if (!m->cache.lockstep) {
        m->cache.lockstep = NEW(&m->version_arena, Lockstep, m->functions.count);
        Survey s = {.m = m};
        FOR_EACH_FUNCTION (root, m) {
            if (id_get(divided_functions(m), root->begin->id) &&
                has_role(m, root, KERNEL | UNSEEN_CALLERS))
                survey(&s, root, 0);
        }
        while (s.roots.count)
            survey(&s, &m->functions.items[POP(s.roots)], 0);
    }
    return m->cache.lockstep[function_index(m, function)];
}
