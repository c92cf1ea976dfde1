#include "transform/funnel.h"
#include "analysis/dominance.h"
#include "ir/builder.h"
#include "ir/operands.h"

#include <stdlib.h>

typedef struct Funnel {
    Module *m;
    const Region *region;
    Id label;
    HashMap
        renamed;    /* the ids of shared blocks to those of their copies, and the join to `label` */
    HashMap is_own; /* by label */
    Numbers returned; /* the operands of a phi of the returned values */
} Funnel;

const char *funnel_obstacle(Module *m, const Region *region)
{
    if (region->join == region->cfg->count && is_aggregate(m, region->function->begin->type))
        return "its function returns an aggregate";
    FOR_EACH (uint32_t, block, region->shared) {
        if (region->cfg->items[*block].ends_in_wait)
            return "its paths meet other paths that have a barrier of their own";
        FOR_EACH_IN_BLOCK (inst, &region->cfg->items[*block]) {
            for (uint32_t i = 1; i < word_count(inst); i++) {
                if (word_kind(m, inst, i) == WORD_UNREADABLE)
                    return "code that would be copied has an instruction that is unknown";
            }
        }
    }
    return NULL;
}

static Id renamed(const Funnel *f, Id id)
{
    Id new = hash_get(&f->renamed, id);
    return new ? new : id;
}

static Id result_id(const Inst *inst)
{
    uint32_t result_at = opcode_info(op(inst))->result_at;
    return result_at ? word(inst, result_at) : 0;
}

static bool is_shared(const Funnel *f, Id label)
{
    return renamed(f, label) != label && renamed(f, label) != f->label;
}

/* The entries of a phi that now arrive through the copies, or those that arrive as before. */
static Numbers phi_entries(Funnel *f, const Inst *phi, bool through_copies)
{
    Numbers args = {0};
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        Id value = phi->arg[i], from = phi->arg[i + 1];
        bool is_own = hash_get(&f->is_own, from), is_copied = through_copies && is_shared(f, from);
        if (is_own == through_copies || is_copied) {
            PUSH(&f->m->scratch, args, is_copied ? renamed(f, value) : value);
            PUSH(&f->m->scratch, args, is_copied ? renamed(f, from) : from);
        }
    }
    return args;
}

static void emit_renamed(Funnel *f, const Inst *inst, Id label)
{
    Module *m = f->m;
    if (is_return(inst)) {
        if (op(inst) == SpvOpReturnValue) {
            PUSH(&m->scratch, f->returned, renamed(f, word(inst, 1)));
            PUSH(&m->scratch, f->returned, label);
        }
        EMIT_STATEMENT(m, SpvOpBranch, f->label);
        return;
    }
    uint32_t *copy = insert_at(m, &edits(m)->cursor, op(inst), word_count(inst));
    for (uint32_t i = 1; i < word_count(inst); i++)
        copy[i] = word_kind(m, inst, i) == WORD_ID ? renamed(f, word(inst, i)) : word(inst, i);
}

static void copy_block(Funnel *f, const Block *block)
{
    FOR_EACH_IN_BLOCK (inst, block) {
        if (op(inst) == SpvOpPhi) {
            Numbers entering = phi_entries(f, inst, true), staying = phi_entries(f, inst, false);
            emit_words_as(f->m, renamed(f, inst->id), SpvOpPhi, inst->type, entering.items,
                          entering.count);
            set_args(f->m, inst, staying.items, staying.count);
        } else if (op(inst) != SpvOpLoopMerge && op(inst) != SpvOpSelectionMerge) {
            emit_renamed(f, inst, renamed(f, label_id(block)));
        }
    }
}

void emit_group_barrier(Module *m)
{
    Id word_type = int_type(m, 32), group = constant(m, word_type, SpvScopeWorkgroup);
    Id fence = constant(m, word_type,
                        SpvMemorySemanticsSequentiallyConsistentMask |
                            SpvMemorySemanticsWorkgroupMemoryMask);
    EMIT_STATEMENT(m, SpvOpControlBarrier, group, group, fence);
}

static void emit_funnel_block(Funnel *f, const Inst *join)
{
    Module *m = f->m;
    EMIT_STATEMENT(m, SpvOpLabel, f->label);
    Id result = 0;
    if (f->returned.count)
        result = emit_words(m, SpvOpPhi, f->region->function->begin->type, f->returned.items,
                            f->returned.count);
    for (const Inst *phi = join; phi && (phi = next_phi(m, phi));) {
        Numbers entering = phi_entries(f, phi, true), staying = phi_entries(f, phi, false);
        PUSH(&m->scratch, staying,
             emit_words(m, SpvOpPhi, phi->type, entering.items, entering.count));
        PUSH(&m->scratch, staying, f->label);
        set_args(m, phi, staying.items, staying.count);
    }

    emit_group_barrier(m);
    if (join)
        EMIT_STATEMENT(m, SpvOpBranch, word(join, 1));
    else
        emit_return(m, result);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

void add_funnel(Module *m, Region *region)
{
    const Block *blocks = region->cfg->items;
    const Inst *join = region->join < region->cfg->count ? blocks[region->join].label : NULL;
    Funnel f = {.m = m, .region = region, .label = new_id(m)};
    if (join)
        hash_set(&m->scratch, &f.renamed, word(join, 1), f.label);
    FOR_EACH (uint32_t, block, region->shared) {
        FOR_EACH_IN_BLOCK (inst, &blocks[*block]) {
            if (result_id(inst)) {
                hash_set(&m->scratch, &f.renamed, result_id(inst), new_id(m));
                transfer_annotations(m, result_id(inst), COPY_ALL, renamed(&f, result_id(inst)));
            }
        }
    }

    FOR_EACH (uint32_t, number, region->own) {
        const Block *block = &blocks[*number];
        if (block->ends_in_cut)
            continue;
        hash_set(&m->scratch, &f.is_own, label_id(block), true);
        cursor_at(m, offset_of(m, block->terminator), RANK_BEFORE);
        emit_renamed(&f, block->terminator, label_id(block));
        remove_inst(m, block->terminator);
    }

    /* The new blocks go last, in the old order, which puts each after its dominators. */
    if (region->shared.count)
        qsort(region->shared.items, region->shared.count, sizeof(uint32_t), compare_numbers);
    cursor_before(m, region->function->end);
    FOR_EACH (uint32_t, block, region->shared)
        copy_block(&f, &blocks[*block]);
    emit_funnel_block(&f, join);
}

void restore_block_order(Module *m, const Function *function)
{
    Cfg *cfg = cfg_of(m, function);
    const DominatorTree *tree = dominator_tree(m, cfg, FORWARDS);
    bool is_ordered = true;
    for (uint32_t block = 0; block < cfg->count; block++)
        is_ordered &= tree->parent[block] < block || tree->parent[block] == cfg->count;
    if (is_ordered)
        return;

    /* The tree's own numbering, and then the blocks that nothing reaches. */
    uint32_t *order = NEW(&m->scratch, uint32_t, cfg->count);
    uint32_t reached = tree->size[cfg->count] - 1;
    for (uint32_t block = 0; block < cfg->count; block++)
        order[tree->size[block] ? tree->enter[block] - 1 : reached++] = block;
    cursor_before(m, function->end);
    for (uint32_t i = 0; i < cfg->count; i++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[order[i]]) {
            emit_statement_words(m, op(inst), words_of(inst) + 1, word_count(inst) - 1);
            remove_inst(m, inst);
        }
    }
}
