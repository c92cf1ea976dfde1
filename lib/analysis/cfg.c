#include "analysis/cfg.h"
#include "analysis/effects.h"
#include "ir/operands.h"

uint32_t target_word(const Module *m, const Inst *terminator, uint32_t edge)
{
    switch (op(terminator)) {
    case SpvOpBranch:
        return edge < 1 ? 1 : 0;
    case SpvOpBranchConditional:
        return edge < 2 ? 2 + edge : 0;
    case SpvOpSwitch: {
        uint32_t index = 2 + edge * switch_stride(m, terminator);
        return index < word_count(terminator) ? index : 0;
    }
    default:
        return 0;
    }
}

static void find_successors(Module *m, const Cfg *cfg, uint32_t number)
{
    const Inst *terminator = cfg->items[number].terminator;
    BlockList *successors = &cfg->items[number].successors;
    successors->items = arena_alloc(&m->scratch, word_count(terminator) * sizeof(uint32_t));
    if (ends_in_cut(cfg, number)) {
        successors->items[successors->count++] = number + 1;
        return;
    }
    for (uint32_t index; (index = target_word(m, terminator, successors->count));) {
        Id label = word(terminator, index);
        uint32_t target = id_get(m->cache.block_numbers, label);
        if (target >= cfg->count || cfg->items[target].label != def(m, label))
            malformed(m, terminator, "names a target that is not a block of its function");
        successors->items[successors->count++] = target;
    }
}

static void find_predecessors(Module *m, const Cfg *cfg)
{
    FOR_EACH (Block, block, *cfg) {
        FOR_EACH (uint32_t, to, block->successors)
            cfg->items[*to].predecessors.count++;
    }
    FOR_EACH (Block, block, *cfg) {
        block->predecessors.items =
            arena_alloc(&m->scratch, block->predecessors.count * sizeof(uint32_t));
        block->predecessors.count = 0;
    }
    for (uint32_t from = 0; from < cfg->count; from++) {
        FOR_EACH (uint32_t, to, cfg->items[from].successors) {
            BlockList *predecessors = &cfg->items[*to].predecessors;
            predecessors->items[predecessors->count++] = from;
        }
    }
}

Cfg build_barrier_cfg(Module *m, const Function *function, const IdMap *waiting)
{
    if (!function->entry)
        malformed(m, function->begin, "has instructions but no block");
    IdMap *numbers = cached_id_map(m, &m->cache.block_numbers);
    Cfg cfg = {0};
    for (const Inst *inst = function->entry, *label = inst; inst != function->end;) {
        Block block = {.first = inst, .terminator = inst};
        if (op(inst) == SpvOpLabel) {
            label = inst;
            id_set(numbers, word(label, 1), cfg.count);
        }
        for (bool is_cut = false;
             !is_cut && inst != function->end && (inst == label || op(inst) != SpvOpLabel);
             inst = next_inst(inst)) {
            if (!is_remark(m, inst))
                block.terminator = inst;
            is_cut = waiting && is_wait(waiting, inst);
        }
        block.label = label;
        PUSH(&m->scratch, cfg, block);
    }
    for (uint32_t block = 0; block < cfg.count; block++)
        find_successors(m, &cfg, block);
    find_predecessors(m, &cfg);
    return cfg;
}

Cfg build_cfg(Module *m, const Function *function)
{
    return build_barrier_cfg(m, function, NULL);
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
