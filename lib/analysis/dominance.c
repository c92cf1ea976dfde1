/* Lengauer and Tarjan's simple algorithm, without recursion. Vertices are depth-first numbers,
 * from 1 at the root. */
#include "analysis/dominance.h"

enum { ROOT = 1 };

typedef struct Vertex {
    uint32_t block, edges_taken, parent, semi, dominator;
    uint32_t ancestor, best; /* the forest, and the least semidominator on the way up it */
    uint32_t bucket, next_in_bucket;
} Vertex;

typedef struct Search {
    const Cfg *cfg;
    Direction direction;
    Vertex *vertices;
    uint32_t count;
    uint32_t *numbers; /* by block */
    uint32_t *path;
} Search;

static bool follows_root(const Search *s, uint32_t block)
{
    return s->direction == FORWARDS ? block == 0 : is_return(s->cfg->items[block].terminator);
}

static uint32_t add_vertex(Search *s, uint32_t block, uint32_t parent)
{
    uint32_t v = s->numbers[block] = ++s->count;
    s->vertices[v] = (Vertex){.block = block, .parent = parent, .semi = v, .best = v};
    return v;
}

/* Comes back by way of the parents, so it needs no stack. */
static void number_depth_first(Search *s, uint32_t start)
{
    for (uint32_t v = add_vertex(s, start, ROOT); v != ROOT;) {
        Vertex *vertex = &s->vertices[v];
        BlockList list = s->cfg->items[vertex->block].neighbours[s->direction];
        while (vertex->edges_taken < list.count && s->numbers[list.items[vertex->edges_taken]])
            vertex->edges_taken++;
        v = vertex->edges_taken < list.count ? add_vertex(s, list.items[vertex->edges_taken], v)
                                             : vertex->parent;
    }
}

static void compress_path(Search *s, uint32_t v)
{
    Vertex *all = s->vertices;
    uint32_t length = 0;
    for (uint32_t at = v; all[all[at].ancestor].ancestor; at = all[at].ancestor)
        s->path[length++] = at;
    while (length) {
        Vertex *below = &all[s->path[--length]], *above = &all[below->ancestor];
        if (all[above->best].semi < all[below->best].semi)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
}

static inline uint32_t least_on_path(Search *s, uint32_t v)
{
    if (s->vertices[s->vertices[v].ancestor].ancestor)
        compress_path(s, v);
    return s->vertices[v].best;
}

static uint32_t find_semidominator(Search *s, const Vertex *vertex)
{
    uint32_t semi = vertex->parent;
    BlockList sources = s->cfg->items[vertex->block].neighbours[!s->direction];
    for (uint32_t i = 0; i < sources.count && sources.count > 1; i++) {
        uint32_t from = s->numbers[sources.items[i]];
        if (from) {
            uint32_t other = s->vertices[least_on_path(s, from)].semi;
            semi = MIN(semi, other);
        }
    }
    return semi;
}

static void find_dominators(Search *s)
{
    Vertex *all = s->vertices;
    for (uint32_t v = s->count; v > ROOT; v--) {
        Vertex *vertex = &all[v], *parent = &all[vertex->parent];
        vertex->dominator = vertex->semi = find_semidominator(s, vertex);
        vertex->ancestor = vertex->parent;
        if (vertex->semi != vertex->parent) {
            vertex->next_in_bucket = all[vertex->semi].bucket;
            all[vertex->semi].bucket = v;
        }
        for (uint32_t w = parent->bucket; w; w = all[w].next_in_bucket) {
            uint32_t least = least_on_path(s, w);
            if (all[least].semi < all[w].semi)
                all[w].dominator = least;
        }
        parent->bucket = 0;
    }
    for (uint32_t v = ROOT + 1; v <= s->count; v++) {
        if (all[v].dominator != all[v].semi)
            all[v].dominator = all[all[v].dominator].dominator;
    }
}

static DominatorTree build_tree(Module *m, const Cfg *cfg, Direction direction)
{
    uint32_t root = cfg->count;
    Search s = {.cfg = cfg, .direction = direction};
    s.vertices = arena_alloc(&m->scratch, (root + 2) * sizeof(Vertex));
    s.vertices[0] = (Vertex){0};
    s.numbers = NEW(&m->scratch, uint32_t, root + 1);
    s.path = arena_alloc(&m->scratch, (root + 1) * sizeof(uint32_t));
    add_vertex(&s, root, 0);
    for (uint32_t block = 0; block < root; block++) {
        if (follows_root(&s, block) && !s.numbers[block])
            number_depth_first(&s, block);
    }
    find_dominators(&s);

    uint32_t *tables = NEW(&m->version_arena, uint32_t, 3 * (root + 1));
    DominatorTree tree = {tables, tables + root + 1, tables + (size_t)2 * (root + 1)};
    uint32_t *next_free = s.path;
    for (uint32_t block = 0; block <= root; block++)
        tree.parent[block] = root;

    /* A dominator has a lower number than what it dominates. */
    for (uint32_t v = s.count; v > ROOT; v--) {
        uint32_t block = s.vertices[v].block;
        tree.parent[block] = s.vertices[s.vertices[v].dominator].block;
        tree.size[tree.parent[block]] += ++tree.size[block];
    }
    tree.size[root]++;
    next_free[root] = 1;
    for (uint32_t v = ROOT + 1; v <= s.count; v++) {
        uint32_t block = s.vertices[v].block;
        tree.enter[block] = next_free[tree.parent[block]];
        next_free[tree.parent[block]] += tree.size[block];
        next_free[block] = tree.enter[block] + 1;
    }
    return tree;
}

const DominatorTree *dominator_tree(Module *m, Cfg *cfg, Direction direction)
{
    if (!cfg->trees[direction]) {
        cfg->trees[direction] = NEW(&m->version_arena, DominatorTree, 1);
        Arena before = m->scratch;
        *cfg->trees[direction] = build_tree(m, cfg, direction);
        arena_rewind(&m->scratch, &before);
    }
    return cfg->trees[direction];
}

/* Most kernels that need no tree otherwise start with a branch to their end. */
uint32_t join_of(Module *m, Cfg *cfg, uint32_t block)
{
    FOR_EACH (uint32_t, next, cfg->items[block].successors) {
        if (*next == cfg->exit)
            return cfg->exit;
    }
    return dominator_tree(m, cfg, BACKWARDS)->parent[block];
}
