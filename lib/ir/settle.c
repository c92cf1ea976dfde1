/* After one global has taken the place of another, its declaration may come after a use, and types
 * made from the two may have become the same. One walk, operands first, repairs both. */
#include "ir/commit.h"
#include "ir/operands.h"
#include "ir/types.h"

typedef struct Visit {
    const Inst *inst;
    uint32_t next_word;
} Visit;

typedef struct Settling {
    Module *m;
    IdMap is_seen, is_forward_pointer, is_decorated;
    HashMap types; /* by content */
    VECTOR(Visit) stack;
} Settling;

static Id result_of(const Inst *inst)
{
    uint32_t at = opcode_info(op(inst))->result_at;
    return at ? word(inst, at) : 0;
}

static uint32_t settled_word(Module *m, const Inst *inst, uint32_t index)
{
    Id substitute = id_get(&edits(m)->substitutes, word(inst, index));
    return substitute && word_kind(m, inst, index) == WORD_ID ? substitute : word(inst, index);
}

static bool is_same_type(Module *m, const Inst *a, const Inst *b)
{
    bool is_same = a->head == b->head;
    for (uint32_t i = first_operand(a); is_same && i < word_count(a); i++)
        is_same = settled_word(m, a, i) == settled_word(m, b, i);
    return is_same;
}

/* Structs and arrays keep their identity, which OpCopyLogical and their decorations depend on. */
static bool may_merge(Settling *s, const Inst *inst)
{
    Id id = result_of(inst);
    return id && is_a(inst, OP_TYPE) && !is_aggregate(s->m, id) && !id_get(&s->is_decorated, id) &&
           op(inst) != SpvOpTypeOpaque;
}

/* The first type that is the same as this one. */
static Id first_alike(Settling *s, const Inst *type)
{
    Module *m = s->m;
    uint64_t key = type->head;
    for (uint32_t i = first_operand(type); i < word_count(type); i++)
        key = scramble(key) + settled_word(m, type, i);
    for (Id other; (other = hash_get(&s->types, key)); key = scramble(key + 1)) {
        if (is_same_type(m, type, def(m, other)))
            return other;
    }
    hash_set(&m->scratch, &s->types, key, result_of(type));
    return result_of(type);
}

/* Its operands are declared by now. `user` is where the walk through the module stands. */
static void settle(Settling *s, const Inst *inst, const Inst *user)
{
    Module *m = s->m;
    Id id = result_of(inst), first = may_merge(s, inst) ? first_alike(s, inst) : id;
    if (first != id && !has_unreadable_mention(m, id)) {
        remove_inst(m, inst);
        set_substitute(m, id, first);
    } else if (inst != user) {
        remove_inst(m, inst);
        cursor_before(m, user);
        uint32_t *moved = insert_at(m, &edits(m)->cursor, op(inst), word_count(inst));
        memcpy(moved, inst, word_count(inst) * sizeof *moved);
    }
}

static bool must_come_first(Settling *s, const Inst *user, uint32_t index)
{
    Id id = word(user, index);
    return word_kind(s->m, user, index) == WORD_ID && !id_get(&s->is_seen, id) &&
           !id_get(&s->is_forward_pointer, id) &&
           is_a(def(s->m, id), OP_TYPE | OP_CONSTANT | OP_VARIABLE) &&
           !find_function(s->m, def(s->m, id));
}

static void begin_visit(Settling *s, const Inst *inst)
{
    if (result_of(inst))
        id_set(&s->is_seen, result_of(inst), true);
    PUSH(&s->m->scratch, s->stack, (Visit){inst, 1});
}

static void settle_with_operands(Settling *s, const Inst *user)
{
    begin_visit(s, user);
    while (s->stack.count) {
        Visit *visit = &s->stack.items[s->stack.count - 1];
        uint32_t index = visit->next_word++;
        if (index == word_count(visit->inst))
            settle(s, POP(s->stack).inst, user);
        else if (must_come_first(s, visit->inst, index))
            begin_visit(s, def(s->m, word(visit->inst, index)));
    }
}

void settle_globals(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    Settling s = {.m = m, .is_seen = empty, .is_forward_pointer = empty, .is_decorated = empty};
    for (uint32_t at = HEADER_WORDS; at < end_of_globals(m); at += word_count(inst_at(m, at))) {
        const Inst *inst = inst_at(m, at);
        if (op(inst) == SpvOpDecorate)
            id_set(&s.is_decorated, word(inst, DECORATE_TARGET), true);
        else if (op(inst) == SpvOpTypeForwardPointer)
            id_set(&s.is_forward_pointer, word(inst, TYPE_FORWARD_POINTER_POINTER_TYPE), true);
        else if (!is_a(inst, OP_PREAMBLE | OP_ANNOTATION) && !id_get(&s.is_seen, result_of(inst)))
            settle_with_operands(&s, inst);
    }
}
