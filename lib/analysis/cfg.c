#include "analysis/cfg.h"
#include "analysis/loops.h"
#include "ir/operands.h"

typedef struct Graphs {
    IdMap block_numbers; /* by label */
    Cfg *of_function;    /* by index; no blocks until it is made */
} Graphs;

static uint32_t last_link_before(const Module *m, uint32_t link)
{
    do
        link--;
    while (is_remark(m, linked_inst(m, link)));
    return link;
}

/* Goes from label to label, and looks inside a block only where it may have to be cut. */
static void list_blocks(Module *m, const Function *function, Cfg *cfg)
{
    const IdMap *divided = divided_functions(m);
    bool may_be_cut = id_get(divided, function->begin->id);
    Arena before = m->scratch;
    VECTOR(Block) blocks = {0};
    for (uint32_t link = function->entry_link, next; link < function->end_link; link = next) {
        next = MIN(m->links[link].next - 1, function->end_link - 1) + 1; /* 0 is no next label */
        uint32_t last = last_link_before(m, next);
        const Inst *label = linked_inst(m, link), *first = label;
        id_set(&m->cache.graphs->block_numbers, word(label, 1), blocks.count);
        while (may_be_cut && ++link < last) {
            const Inst *inst = linked_inst(m, link);
            if (divides(divided, inst)) {
                PUSH(&m->scratch, blocks, (Block){label, first, .terminator = inst});
                first = next_inst(inst);
            }
        }
        PUSH(&m->scratch, blocks, (Block){label, first, .terminator = linked_inst(m, last)});
    }
    size_t size = blocks.count * sizeof(Block);
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): there is an entry block */
    cfg->items = memcpy(arena_alloc(&m->version_arena, size), blocks.items, size);
    cfg->count = blocks.count;
    arena_rewind(&m->scratch, before);
}

static void find_successors(Module *m, const Cfg *cfg, uint32_t number)
{
    const Inst *terminator = cfg->items[number].terminator;
    BlockList *successors = &cfg->items[number].successors;
    successors->items = arena_alloc(&m->version_arena, word_count(terminator) * sizeof(uint32_t));
    if (ends_in_cut(cfg, number))
        successors->items[successors->count++] = number + 1;
    FOR_EACH_TARGET (target, m, terminator) {
        Id label = word(terminator, target.at);
        uint32_t to = id_get(&m->cache.graphs->block_numbers, label);
        if (to >= cfg->count || cfg->items[to].label != def(m, label))
            malformed(m, terminator, "names a target that is not a block of its function");
        successors->items[successors->count++] = to;
    }
    FOR_EACH (uint32_t, to, *successors)
        cfg->items[*to].predecessors.count++;
}

/* They are counted already. */
static void find_predecessors(Module *m, const Cfg *cfg)
{
    FOR_EACH (Block, block, *cfg) {
        block->predecessors.items =
            arena_alloc(&m->version_arena, block->predecessors.count * sizeof(uint32_t));
        block->predecessors.count = 0;
    }
    for (uint32_t from = 0; from < cfg->count; from++) {
        FOR_EACH (uint32_t, to, cfg->items[from].successors) {
            BlockList *predecessors = &cfg->items[*to].predecessors;
            predecessors->items[predecessors->count++] = from;
        }
    }
}

Cfg *cfg_of(Module *m, const Function *function)
{
    if (!function->entry)
        malformed(m, function->begin, "has instructions but no block");
    if (!m->cache.graphs) {
        m->cache.graphs = NEW(&m->version_arena, Graphs, 1);
        m->cache.graphs->block_numbers = id_map(m, &m->version_arena);
        m->cache.graphs->of_function = NEW(&m->version_arena, Cfg, m->functions.count);
    }
    Cfg *cfg = &m->cache.graphs->of_function[function_index(m, function)];
    if (!cfg->count) {
        list_blocks(m, function, cfg);
        for (uint32_t block = 0; block < cfg->count; block++)
            find_successors(m, cfg, block);
        find_predecessors(m, cfg);
    }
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
                       is_remark(m, inst);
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
    while (is_remark(m, inst));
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
        BlockList list = neighbours(cfg, block, direction);
        FOR_EACH (uint32_t, next, list) {
            if (marks[block] & ~marks[*next] && !(walls && walls[*next])) {
                marks[*next] |= marks[block];
                PUSH(&m->scratch, work, *next);
            }
        }
    }
}
