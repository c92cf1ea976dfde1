#include "ir/control.h"
#include "ir/commit.h"

static Id start_block(Module *m, Id label)
{
    Edits *e = edits(m);
    EMIT_STATEMENT(m, SpvOpLabel, label);
    e->splits_blocks = true;
    return e->cursor.label = e->cursor.splice->tail = label;
}

/* Returns the block that it ends. */
static Id jump(Module *m, Id target)
{
    EMIT_STATEMENT(m, SpvOpBranch, target);
    return edits(m)->cursor.label;
}

static Id continue_in(Module *m, Id label)
{
    jump(m, label);
    return start_block(m, label);
}

Id split_block(Module *m)
{
    return continue_in(m, new_id(m));
}

If push_if(Module *m, Id condition)
{
    ASSERT(is_scalar_bool(m, condition));
    Id then = new_id(m), otherwise = new_id(m);
    EMIT_STATEMENT(m, SpvOpBranchConditional, condition, then, otherwise);
    start_block(m, then);
    return (If){.otherwise = otherwise, .join = new_id(m)};
}

void push_else(Module *m, If *branch)
{
    branch->last_of_then = jump(m, branch->join);
    start_block(m, branch->otherwise);
}

void pop_if(Module *m, If *branch)
{
    if (!branch->last_of_then)
        push_else(m, branch);
    branch->last_of_else = jump(m, branch->join);
    start_block(m, branch->join);
}

Id if_phi(Module *m, const If *branch, Id then_value, Id else_value)
{
    ASSERT(edits(m)->cursor.label == branch->join);
    return EMIT(m, SpvOpPhi, type_of(m, then_value), then_value, branch->last_of_then, else_value,
                branch->last_of_else);
}

NewLoop push_loop(Module *m)
{
    NewLoop loop;
    loop.preheader = split_block(m);
    loop.header = split_block(m);
    loop.latch = new_id(m);
    loop.exit = new_id(m);
    return loop;
}

Id loop_phi(Module *m, const NewLoop *loop, Id first, Id next)
{
    ASSERT(edits(m)->cursor.label == loop->header);
    return EMIT(m, SpvOpPhi, type_of(m, first), first, loop->preheader, next, loop->latch);
}

void break_if(Module *m, const NewLoop *loop, Id condition)
{
    ASSERT(is_scalar_bool(m, condition));
    Id rest = new_id(m);
    EMIT_STATEMENT(m, SpvOpBranchConditional, condition, loop->exit, rest);
    start_block(m, rest);
}

void pop_loop(Module *m, const NewLoop *loop)
{
    continue_in(m, loop->latch);
    jump(m, loop->header);
    start_block(m, loop->exit);
}

/* The label of the block that has the instruction in front of `offset`. */
static Id label_before(const Module *m, const Numbers *labels, uint32_t offset)
{
    const uint32_t *found = labels->items;
    for (uint32_t count = labels->count; count > 1; count -= count / 2)
        found += found[count / 2] < offset ? count / 2 : 0;
    return found ? word(inst_at(m, *found), LABEL_RESULT) : 0;
}

static bool is_between_blocks(const Inst *next)
{
    return op(next) == SpvOpLabel || op(next) == SpvOpFunction || op(next) == SpvOpFunctionEnd;
}

/* By old label: the splice, from 1, that has the block's last part. */
static IdMap find_last_splits(Module *m, const Edits *e)
{
    Numbers labels = {0};
    FOR_EACH_OP (label, m, SpvOpLabel)
        PUSH(&m->scratch, labels, offset_of(m, label));

    IdMap last_splits = id_map(m, &m->scratch);
    for (uint32_t i = 0; i < e->splices.count; i++) {
        const Splice *splice = e->splices.items[i];
        /* A splice behind a terminator has blocks of its own, and splits none. */
        if (!splice->tail || splice->offset == m->size ||
            is_between_blocks(inst_at(m, splice->offset)))
            continue;
        Id label = label_before(m, &labels, splice->offset);
        uint32_t last = id_get(&last_splits, label);
        if (!last || splice_order(splice) > splice_order(e->splices.items[last - 1]))
            id_set(&last_splits, label, splice->age + 1);
    }
    return last_splits;
}

static void rename_predecessors(const Edits *e, const IdMap *last_splits, Inst *phi)
{
    for (uint32_t i = 1; op(phi) == SpvOpPhi && i < arg_count(phi); i += 2) {
        uint32_t last = id_get(last_splits, phi->arg[i]);
        if (last)
            phi->arg[i] = e->splices.items[last - 1]->tail;
    }
}

void rename_split_predecessors(Module *m)
{
    const Edits *e = edits(m);
    if (!e->splits_blocks)
        return;
    IdMap last_splits = find_last_splits(m, e);
    for (uint32_t i = 0; i < e->splices.count; i++) {
        for (Pending *pending = e->splices.items[i]->first; pending; pending = pending->next)
            rename_predecessors(e, &last_splits, (Inst *)pending->words);
    }
    uint32_t *words = own_words(m);
    FOR_EACH_OP (phi, m, SpvOpPhi)
        rename_predecessors(e, &last_splits, (Inst *)(words + offset_of(m, phi)));
}
