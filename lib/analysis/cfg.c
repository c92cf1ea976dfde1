#include "analysis/cfg.h"
#include "analysis/loops.h"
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

/* Lists the cuts between two links, and returns the instruction after the last. */
static const Inst *list_cuts(Draft *d, uint32_t link, uint32_t last)
{
    Module *m = d->m;
    const IdMap *divided = divided_functions(m);
    const Inst *label = linked_inst(m, link), *first = label;
    while (++link < last) {
        const Inst *inst = linked_inst(m, link);
        if (divides(divided, inst)) {
            bool waits = is_wait(waiting_functions(m), inst);
            PUSH(&m->version_arena, d->blocks,
                 (Block){label, first, inst, true, .ends_in_wait = waits});
            first = next_inst(inst);
            d->edge_bound++;
        }
    }
    return first;
}

/* Goes from label to label, and looks inside a block only where it may have to be cut. */
static void list_blocks(Draft *d)
{
    Module *m = d->m;
    const Function *function = d->function;
    bool may_be_cut = id_get(divided_functions(m), function->begin->id) & HAS_CUTS;
    uint32_t labels = 0;
    for (uint32_t link = function->entry_link; link < function->end_link;
         link = next_label(m, function, link))
        labels++;
    d->blocks.capacity = may_be_cut ? labels * 2 + 16 : labels;
    d->blocks.items = arena_alloc(&m->version_arena, d->blocks.capacity * sizeof(Block));

    for (uint32_t link = function->entry_link, next; link < function->end_link; link = next) {
        next = next_label(m, function, link);
        uint32_t last = last_link_before(m, next);
        const Inst *label = linked_inst(m, link), *terminator = linked_inst(m, last);
        d->numbers[label_slot(function, label)] = d->blocks.count;
        const Inst *first = may_be_cut ? list_cuts(d, link, last) : label;
        if (is_return(terminator)) {
            d->returns++;
            d->last_return = d->blocks.count;
        }
        PUSH(&m->version_arena, d->blocks, (Block){label, first, .terminator = terminator});
        d->edge_bound += word_count(terminator) - 1;
    }
    arena_return(&m->version_arena, d->blocks.items + d->blocks.count,
                 d->blocks.items + d->blocks.capacity);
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
        if (blocks[from].ends_in_cut)
            *edges++ = from + 1;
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

bool is_latch(const Cfg *cfg, uint32_t block)
{
    FOR_EACH (uint32_t, next, cfg->items[block].successors) {
        if (*next <= block)
            return true;
    }
    return false;
}

bool is_loop_header(const Cfg *cfg, uint32_t block)
{
    BlockList from = cfg->items[block].predecessors; /* in ascending order */
    return from.count && from.items[from.count - 1] >= block;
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
    return block->successors.count < 2;
}

static uint32_t last_block_from(const Cfg *cfg, const Inst *inst, bool by_label)
{
    uint32_t low = 0, high = cfg->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        const Block *block = &cfg->items[middle];
        if ((uintptr_t)(by_label ? block->label : block->first) <= (uintptr_t)inst)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint32_t block_of(const Cfg *cfg, const Inst *inst)
{
    return last_block_from(cfg, inst, false);
}

uint32_t last_block_of(const Cfg *cfg, const Inst *label)
{
    return last_block_from(cfg, label, true);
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

void spread_marks(Module *m, const Cfg *cfg, uint8_t *marks, const bool *walls, Direction direction)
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
            if (marks[block] & ~marks[*next] && !(walls && walls[*next])) {
                marks[*next] |= marks[block];
                PUSH(&m->scratch, work, *next);
            }
        }
    }
}
