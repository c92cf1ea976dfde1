#include "analysis/cfg.h"
#include "ir/operands.h"

/* A graph in the making. */
typedef struct Draft {
    Module *m;
    const Function *function;
    VECTOR(Block) blocks;
    uint32_t *numbers; /* of the block at each label, by label_slot() */
    size_t edge_bound;
    uint32_t returns, last_return;
} Draft;

/* A label takes two words. */
static size_t label_slot(const Function *function, const Inst *label)
{
    return (size_t)(words_of(label) - words_of(function->entry)) / 2;
}

static uint32_t last_link_before(const Module *m, uint32_t link)
{
    do
        link--;
    while (is_inert(m, linked_inst(m, link)));
    return link;
}

/* The link of the next label, or of the function's end. */
static uint32_t next_label(const Module *m, const Function *function, uint32_t link)
{
    uint32_t next = m->links[link].next;
    return next && next < function->end_link ? next : function->end_link;
}

/* Goes from label to label, without a look inside the blocks. */
static void list_blocks(Draft *d)
{
    Module *m = d->m;
    const Function *function = d->function;
    for (uint32_t link = function->entry_link; link < function->end_link;
         link = next_label(m, function, link))
        d->blocks.capacity++;
    d->blocks.items = arena_alloc(&m->version_arena, d->blocks.capacity * sizeof(Block));

    for (uint32_t link = function->entry_link, next; link < function->end_link; link = next) {
        next = next_label(m, function, link);
        const Inst *label = linked_inst(m, link);
        const Inst *terminator = linked_inst(m, last_link_before(m, next));
        d->numbers[label_slot(function, label)] = d->blocks.count;
        if (is_return(terminator)) {
            d->returns++;
            d->last_return = d->blocks.count;
        }
        PUSH(&m->version_arena, d->blocks, (Block){label, .terminator = terminator});
        d->edge_bound += word_count(terminator) - 1;
    }
}

static uint32_t target_block(const Draft *d, const Inst *branch, Id target)
{
    const Inst *label = def(d->m, target);
    if (op(label) != SpvOpLabel || !is_inside(d->function, label))
        malformed(d->m, branch, "names a target that is not a block of its function");
    return d->numbers[label_slot(d->function, label)];
}

static void link_blocks(const Draft *d)
{
    Block *blocks = d->blocks.items;
    uint32_t *edges = arena_alloc(&d->m->version_arena, 2 * d->edge_bound * sizeof *edges);
    for (uint32_t from = 0; from < d->blocks.count; from++) {
        const Inst *terminator = blocks[from].terminator;
        uint32_t *first = edges;
        FOR_EACH_TARGET (target, d->m, terminator)
            *edges++ = target_block(d, terminator, word(terminator, target.at));
        blocks[from].successors = (BlockList){first, (uint32_t)(edges - first)};
        for (; first < edges; first++)
            blocks[*first].predecessors.count++;
    }
    FOR_EACH (Block, block, d->blocks) {
        block->predecessors.items = edges;
        edges += block->predecessors.count;
        block->predecessors.count = 0;
    }
    for (uint32_t from = 0; from < d->blocks.count; from++) {
        FOR_EACH (uint32_t, to, blocks[from].successors) {
            BlockList *predecessors = &blocks[*to].predecessors;
            predecessors->items[predecessors->count++] = from;
        }
    }
}

static Cfg build_cfg(Module *m, const Function *function)
{
    if (!function->entry)
        malformed(m, function->begin, "has instructions but no block");
    Arena before = m->scratch;
    Draft d = {.m = m, .function = function};
    d.numbers = arena_alloc(&m->scratch, label_slot(function, function->end) * sizeof(uint32_t));
    list_blocks(&d);
    link_blocks(&d);
    arena_rewind(&m->scratch, &before);
    return (Cfg){d.blocks.items, d.blocks.count,
                 .exit = d.returns == 1 ? d.last_return : d.blocks.count};
}

Cfg *cfg_of(Module *m, const Function *function)
{
    if (!m->cache.graphs)
        m->cache.graphs = NEW(&m->version_arena, Cfg, m->functions.count);
    Cfg *cfg = &m->cache.graphs[function_index(m, function)];
    if (!cfg->count)
        *cfg = build_cfg(m, function);
    return cfg;
}

bool is_empty_block(const Module *m, const Block *block)
{
    enum { MAX_LOOK = 256 };
    int seen = 0;
    FOR_EACH_IN_BLOCK (inst, block) {
        bool is_idle = inst == block->label || inst == block->terminator || op(inst) == SpvOpPhi ||
                       is_inert(m, inst);
        if (!is_idle || ++seen == MAX_LOOK)
            return false;
    }
    return !forks(block);
}

uint32_t block_of(const Cfg *cfg, const Inst *inst)
{
    uint32_t low = 0, high = cfg->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)cfg->items[middle].label <= (uintptr_t)inst)
            low = middle;
        else
            high = middle;
    }
    return low;
}

const Inst *next_phi(const Module *m, const Inst *inst)
{
    do
        inst = next_inst(inst);
    while (is_inert(m, inst));
    return op(inst) == SpvOpPhi ? inst : NULL;
}

const Inst *last_phi(const Module *m, const Inst *inst)
{
    while (next_phi(m, inst))
        inst = next_phi(m, inst);
    return inst;
}

void spread_marks(Module *m, const Cfg *cfg, bool *marks, const bool *walls, Direction direction)
{
    Numbers work = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (marks[block])
            PUSH(&m->scratch, work, block);
    }
    while (work.count) {
        uint32_t block = POP(work);
        BlockList list = cfg->items[block].neighbours[direction];
        FOR_EACH (uint32_t, next, list) {
            if (!marks[*next] && !(walls && walls[*next])) {
                marks[*next] = true;
                PUSH(&m->scratch, work, *next);
            }
        }
    }
}
