#include "ir/control.h"

static Id start_block(Module *m, Id label)
{
    Edits *e = edits(m);
    EMIT_STATEMENT(m, SpvOpLabel, label);
    hash_set(&m->version_arena, &e->tails, e->cursor.offset, label);
    return e->cursor.label = label;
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
    return EMIT(m, SpvOpPhi, type_of(m, first), first, loop->preheader, next, loop->latch);
}

void break_if(Module *m, const NewLoop *loop, Id condition)
{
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

/* By old label. */
static IdMap find_last_parts(Module *m, const HashMap *tails)
{
    IdMap last_parts = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        Id label = 0;
        FOR_EACH_INST (inst, function) {
            Id tail = hash_get(tails, offset_of(m, inst));
            if (op(inst) == SpvOpLabel)
                label = word(inst, LABEL_RESULT);
            else if (tail)
                id_set(&last_parts, label, tail);
        }
    }
    return last_parts;
}

void rename_split_predecessors(Module *m)
{
    if (!edits(m)->tails.count)
        return;
    IdMap last_parts = find_last_parts(m, &edits(m)->tails);
    FOR_EACH_OP (phi, m, SpvOpPhi) {
        for (uint32_t i = 1; i < arg_count(phi) && !id_get(&edits(m)->is_replaced, phi->id);
             i += 2) {
            if (id_get(&last_parts, phi->arg[i]))
                ((Inst *)edit_operands(m, phi))->arg[i] = id_get(&last_parts, phi->arg[i]);
        }
    }
}
