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
    for (uint32_t i = s->loops.count, next = 0; i--;) {
        Loop *loop = s->loops.items[i];
        loop->enter += loop->parent ? loop->parent->enter : next;
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        next += loop->parent ? 0 : loop->size;
    }
}

/* An edge counts for the loop that it starts in, and those around it, up to the one that it ends
 * in. It enters a loop only by the header. */
static void count_exits(Search *s)
{
    for (uint32_t block = 0; block < s->cfg->count; block++) {
        Loop *from = s->tree->innermost[block];
        FOR_EACH (uint32_t, next, s->cfg->items[block].successors) {
            if (loop_contains(s->tree, from, *next))
                continue;
            Loop *to = s->tree->innermost[*next];
            to = loop_contains(s->tree, to, block) ? to : to->parent;
            from->exit_count++;
            if (to)
                to->exit_count--;
        }
    }
    for (uint32_t i = 0; i < s->loops.count; i++) {
        if (s->loops.items[i]->parent)
            s->loops.items[i]->parent->exit_count += s->loops.items[i]->exit_count;
    }
}

static bool has_forward_edge(const Search *s, uint32_t block, uint32_t neighbour,
                             Direction direction)
{
    uint32_t from = direction == FORWARDS ? block : neighbour, to = block + neighbour - from;
    return is_forward_edge(s->dominators, from, to);
}

/* Sorts the graph without its back edges topologically, and clears the mark of each block that gets
 * a place. Returns whether any is left, which only an irreducible graph allows. */
static bool clear_sorted(Search *s, bool *marks, Direction direction)
{
    const Cfg *cfg = s->cfg;
    uint32_t *waiting = NEW(&s->m->scratch, uint32_t, cfg->count), unsorted = cfg->count;
    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH (uint32_t, from, cfg->items[block].neighbours[!direction])
            waiting[block] += has_forward_edge(s, *from, block, direction);
        if (!waiting[block])
            PUSH(&s->m->scratch, s->work, block);
    }
    for (; s->work.count; unsorted--) {
        uint32_t block = POP(s->work);
        marks[block] = false;
        FOR_EACH (uint32_t, next, cfg->items[block].neighbours[direction]) {
            if (has_forward_edge(s, block, *next, direction) && !--waiting[*next])
                PUSH(&s->m->scratch, s->work, *next);
        }
    }
    return unsorted;
}

/* `preorder` has each header before the blocks and the loops inside its own. */
static void find_irreducible(Search *s, const uint32_t *preorder)
{
    bool *marks = memset(NEW(&s->m->version_arena, bool, s->cfg->count), true, s->cfg->count);
    if (!clear_sorted(s, marks, FORWARDS))
        return;
    clear_sorted(s, marks, BACKWARDS);
    for (uint32_t i = 1; i <= s->dominators->size[0]; i++) {
        const Loop *loop = s->tree->innermost[preorder[i]];
        if (loop && loop->header == preorder[i])
            loop = loop->parent;
        marks[preorder[i]] |= loop && marks[loop->header];
    }
    s->tree->irreducible = marks;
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
    count_exits(s);
    find_irreducible(s, preorder);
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

const Block *only_exit_test(Module *m, Cfg *cfg, uint32_t header)
{
    const LoopTree *tree = loop_tree(m, cfg);
    const Loop *loop = tree->innermost[header];
    if (!is_loop_header(tree, header) || loop->exit_count != 1 || tree->irreducible ||
        cfg->items[header].predecessors.count != 2)
        return NULL;
    uint32_t block = is_exiting(cfg, header) ? header : loop->latch;
    return tree->innermost[block] == loop && is_exiting(cfg, block) ? &cfg->items[block] : NULL;
}

bool may_leave_loop_before_join(Module *m, Cfg *cfg, uint32_t block)
{
    const LoopTree *tree = loop_tree(m, cfg);
    if (!tree->innermost[block] || !forks(&cfg->items[block]))
        return false;
    uint32_t join = join_of(m, cfg, block);
    return join == cfg->count || !loop_contains(tree, tree->innermost[block], join);
}
