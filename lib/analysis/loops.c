#include "analysis/loops.h"
#include "analysis/dominance.h"
#include "ir/operands.h"

/* Every cycle has an edge that goes back in the module. */
bool may_loop(Module *m, const Function *function)
{
    if (!m->cache.may_loop) {
        m->cache.may_loop = NEW(&m->version_arena, bool, m->functions.count);
        FOR_EACH_IN_CLASS (branch, m, OP_BRANCH) {
            FOR_EACH_TARGET (target, m, branch) {
                if ((uintptr_t)def(m, word(branch, target.at)) < (uintptr_t)branch)
                    m->cache.may_loop[function_index(m, function_of(m, branch))] = true;
            }
        }
    }
    return m->cache.may_loop[function_index(m, function)];
}

typedef struct Search {
    Module *m;
    const Cfg *cfg;
    const DominatorTree *dominators;
    LoopTree *tree;
    uint32_t *leaders;    /* a union-find of blocks: the header of the outermost loop so far */
    VECTOR(Loop *) loops; /* inner ones first */
    Numbers work;
} Search;

static uint32_t find_leader(uint32_t *leaders, uint32_t block)
{
    while (leaders[block] != block)
        block = leaders[block] = leaders[leaders[block]];
    return block;
}

static void push_predecessors(Search *s, uint32_t block, uint32_t header)
{
    FOR_EACH (uint32_t, from, s->cfg->items[block].predecessors) {
        if (dominates(s->dominators, header, *from))
            PUSH(&s->m->scratch, s->work, *from);
    }
}

/* Goes backwards from the latches, and takes each loop that it meets in one step. */
static void find_loop(Search *s, uint32_t header)
{
    push_predecessors(s, header, header);
    if (!s->work.count)
        return;
    Loop *loop = s->tree->innermost[header] = NEW(&s->m->version_arena, Loop, 1);
    *loop = (Loop){
        .header = header, .latch = s->work.items[0], .latch_count = s->work.count, .size = 1};
    PUSH(&s->m->scratch, s->loops, loop);
    while (s->work.count) {
        uint32_t block = find_leader(s->leaders, POP(s->work));
        if (block == header)
            continue;
        s->leaders[block] = header;
        Loop *inner = s->tree->innermost[block];
        if (inner) {
            inner->parent = loop;
            inner->enter = loop->size; /* for now, counted from its parent's */
            loop->size += inner->size;
        } else {
            s->tree->innermost[block] = loop;
        }
        push_predecessors(s, block, header);
    }
}

static void number_loops(Search *s)
{
    for (uint32_t next = 0; s->loops.count;) {
        Loop *loop = POP(s->loops);
        loop->enter += loop->parent ? loop->parent->enter : next;
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        next += loop->parent ? 0 : loop->size;
    }
}

/* Without its back edges, a reducible graph can be sorted topologically. */
static bool is_irreducible(Search *s)
{
    const Cfg *cfg = s->cfg;
    uint32_t *waiting = NEW(&s->m->scratch, uint32_t, cfg->count), unsorted = 0;
    for (uint32_t block = 0; block < cfg->count; block++) {
        unsorted += is_reached(s->dominators, block);
        FOR_EACH (uint32_t, from, cfg->items[block].predecessors)
            waiting[block] +=
                is_reached(s->dominators, *from) && !dominates(s->dominators, block, *from);
    }
    PUSH(&s->m->scratch, s->work, 0);
    for (; s->work.count; unsorted--) {
        uint32_t block = POP(s->work);
        FOR_EACH (uint32_t, next, cfg->items[block].successors) {
            if (!dominates(s->dominators, *next, block) && !--waiting[*next])
                PUSH(&s->m->scratch, s->work, *next);
        }
    }
    return unsorted;
}

static void find_loops(Search *s)
{
    const Cfg *cfg = s->cfg;
    uint32_t *preorder = NEW(&s->m->scratch, uint32_t, cfg->count + 1);
    for (uint32_t block = 0; block < cfg->count; block++)
        preorder[s->dominators->enter[block]] = s->leaders[block] = block;
    /* A header dominates those of its inner loops, so they come after it. */
    for (uint32_t i = s->dominators->size[0]; i; i--)
        find_loop(s, preorder[i]);
    number_loops(s);

    for (uint32_t block = 0; block < cfg->count; block++) {
        Loop *loop = s->tree->innermost[block];
        FOR_EACH (uint32_t, next, cfg->items[block].successors) {
            if (loop && !loop_contains(s->tree, loop, *next))
                loop->exit_count++;
        }
    }
    s->tree->is_irreducible = is_irreducible(s);
}

const LoopTree *loop_tree(Module *m, Cfg *cfg)
{
    if (cfg->loops)
        return cfg->loops;
    cfg->loops = NEW(&m->version_arena, LoopTree, 1);
    cfg->loops->innermost = NEW(&m->version_arena, Loop *, cfg->count);
    if (may_loop(m, function_of(m, cfg->items[0].label))) {
        Arena before = m->scratch;
        Search s = {m, cfg, dominator_tree(m, cfg, FORWARDS), cfg->loops,
                    .leaders = NEW(&m->scratch, uint32_t, cfg->count)};
        find_loops(&s);
        arena_rewind(&m->scratch, &before);
    }
    return cfg->loops;
}

bool leaves_loop(const Cfg *cfg, const Loop *loop, uint32_t block)
{
    FOR_EACH (uint32_t, next, cfg->items[block].successors) {
        if (!loop_contains(cfg->loops, loop, *next))
            return true;
    }
    return false;
}
