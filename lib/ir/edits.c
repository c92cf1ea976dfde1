#include "ir/edits.h"
#include "ir/commit.h"
#include "ir/operands.h"
#include "ir/types.h"

#include <string.h>

/* Output may reach 16 MiB plus 16 times the input. */
enum { FREE_GROWTH_WORDS = 4 << 20, GROWTH_FACTOR = 16 };

Edits *begin_edits(Module *m)
{
    Edits *e = m->cache.edits = NEW(&m->version_arena, Edits, 1);
    e->version = m->words[VERSION_WORD];
    e->is_replaced = e->is_retired = e->substitutes = e->transfers = id_map(m, &m->version_arena);
    return e;
}

Id new_id(Module *m)
{
    if (m->bound == MAX_ID_BOUND) {
        fail(m->failure, SPVL_LIMIT, NO_OFFSET, "the rewrite would pass the id bound limit of %d",
             MAX_ID_BOUND);
    }
    if (m->bound == m->def_capacity)
        reserve_defs(m, m->bound, m->bound + m->bound / 2);
    return m->bound++;
}

/* Of this version, and so not made by an edit. */
static inline bool is_old(const Module *m, const Inst *inst)
{
    return (uintptr_t)inst - (uintptr_t)m->words < m->size * sizeof *m->words;
}

void cursor_at(Module *m, uint32_t offset, Rank rank)
{
    edits(m)->cursor = (Cursor){.offset = offset, .rank = rank};
}

/* Nothing may come between a merge instruction and its branch. */
void cursor_before(Module *m, const Inst *inst)
{
    ASSERT(is_old(m, inst));
    if (is_a(inst, OP_BRANCH)) {
        const Inst *merge = previous_inst(m, inst);
        inst = op(merge) == SpvOpLoopMerge || op(merge) == SpvOpSelectionMerge ? merge : inst;
    }
    cursor_at(m, offset_of(m, inst), RANK_BEFORE);
}

void cursor_after(Module *m, const Inst *inst)
{
    ASSERT(is_old(m, inst));
    cursor_at(m, offset_of(m, next_inst(inst)), RANK_AFTER_PREVIOUS);
}

void cursor_at_prologue(Module *m, const Function *function)
{
    HashMap *ends = &edits(m)->prologue_ends;
    if (!hash_get(ends, function->begin->id)) {
        const Inst *last = function->entry;
        if (!last)
            malformed(m, function->begin, "has instructions but no block");
        for (const Inst *inst = next_inst(last); is_a(inst, OP_VARIABLE) || is_inert(m, inst);
             inst = next_inst(inst)) {
            if (is_a(inst, OP_VARIABLE))
                last = inst;
        }
        hash_set(&m->version_arena, ends, function->begin->id, offset_of(m, next_inst(last)));
    }
    cursor_at(m, hash_get(ends, function->begin->id), RANK_AFTER_PREVIOUS);
}

static Splice *new_splice(Module *m, uint32_t offset, Rank rank)
{
    Splice *splice = arena_alloc(&m->version_arena, sizeof *splice);
    Edits *e = edits(m);
    *splice = (Splice){.offset = offset, .rank = rank, .age = e->splices.count};
    PUSH(&m->version_arena, e->splices, splice);
    return splice;
}

static void check_growth(Module *m, uint32_t opcode, uint32_t length)
{
    if (length > MAX_INST_WORDS) {
        fail(m->failure, SPVL_LIMIT, NO_OFFSET, "the rewrite would make an %s of over %d words",
             opcode_info(opcode)->name, MAX_INST_WORDS);
    }
    uint64_t size = m->size + (edits(m)->added_words += length);
    if (size > MIN(FREE_GROWTH_WORDS + (uint64_t)m->input_size * GROWTH_FACTOR, MAX_MODULE_WORDS)) {
        fail(m->failure, SPVL_LIMIT, NO_OFFSET,
             "the rewrite would pass the growth limit: %d MiB plus %d times the input, %d MiB at "
             "most",
             FREE_GROWTH_WORDS >> 18, GROWTH_FACTOR, MAX_MODULE_WORDS >> 18);
    }
}

uint32_t *insert_at(Module *m, Cursor *cursor, uint32_t opcode, uint32_t length)
{
    ASSERT(cursor->splice || (cursor->offset >= HEADER_WORDS && cursor->offset <= m->size));
    ASSERT(length >= opcode_info(opcode)->min_words);
    check_growth(m, opcode, length);
    if (!cursor->splice)
        cursor->splice = new_splice(m, cursor->offset, cursor->rank);

    Splice *splice = cursor->splice;
    Pending *pending = arena_alloc(&m->version_arena, sizeof *pending + length * sizeof(uint32_t));
    pending->next = NULL;
    pending->words[0] = length << SpvWordCountShift | opcode;
    *(splice->last ? &splice->last->next : &splice->first) = pending;
    splice->last = pending;
    cursor->newest = NULL;
    return pending->words;
}

uint32_t *insert_string(Module *m, Cursor *cursor, uint32_t opcode, uint32_t at, const char *base,
                        const char *suffix)
{
    size_t base_length = strlen(base), suffix_size = strlen(suffix) + 1;
    uint32_t length = at + (uint32_t)(base_length + suffix_size + 3) / 4;
    uint32_t *words = insert_at(m, cursor, opcode, length);
    words[length - 1] = 0;
    char *text = memcpy(words + at, base, base_length);
    memcpy(text + base_length, suffix, suffix_size);
    return words;
}

void define(Module *m, Id id, const uint32_t *words)
{
    ASSERT(id && id < m->bound);
    if (id >= m->first_new_id)
        m->defs[id] = (const Inst *)words;
}

static Splice *new_removal(Module *m, const Inst *inst)
{
    ASSERT(is_old(m, inst));
    Splice *splice = new_splice(m, offset_of(m, inst), RANK_REPLACEMENT);
    splice->removed_words = word_count(inst);
    return splice;
}

void remove_inst(Module *m, const Inst *inst)
{
    new_removal(m, inst);
}

void retire_inst(Module *m, const Inst *inst)
{
    remove_inst(m, inst);
    Id id = optional_word(inst, opcode_info(op(inst))->result_at);
    if (def(m, id) != inst)
        return;
    transfer_annotations(m, id, MOVE_ALL, 0);
    if (is_a(inst, OP_VARIABLE) && !is_private_variable(m, inst))
        id_set(&edits(m)->is_retired, id, true);
}

uint32_t *edit_inst(Module *m, const Inst *inst, uint32_t length)
{
    Cursor in_place = {.splice = new_removal(m, inst)};
    uint32_t *copy = insert_at(m, &in_place, op(inst), length);
    memcpy(copy + 1, words_of(inst) + 1, (MIN(length, word_count(inst)) - 1) * sizeof *copy);
    return copy;
}

uint32_t *edit_operands(Module *m, const Inst *inst)
{
    Edits *e = edits(m);
    if (!hash_get(&e->copies, offset_of(m, inst))) {
        edit_inst(m, inst, word_count(inst));
        hash_set(&m->version_arena, &e->copies, offset_of(m, inst), e->splices.count);
    }
    return e->splices.items[hash_get(&e->copies, offset_of(m, inst)) - 1]->first->words;
}

void set_substitute(Module *m, Id id, Id substitute)
{
    ASSERT(substitute && substitute < m->bound && substitute != id);
    Edits *e = edits(m);
    id_set(&e->is_replaced, id, true);
    id_set(&e->substitutes, id, substitute);
    PUSH(&m->version_arena, e->substituted, id);
    transfer_annotations(m, id, MOVE_NAMES, substitute >= m->first_new_id ? substitute : 0);
}

void replace_inst(Module *m, const Inst *inst, Id value)
{
    ASSERT(find_function(m, inst));
    ASSERT(!is_defined(m, value) || type_of(m, value) == inst->type);
    Edits *e = edits(m);
    remove_inst(m, inst);
    id_set(&e->is_replaced, inst->id, true);
    if (e->cursor.newest && e->cursor.newest->id == value) {
        /* The usual case: the expansion ends in the old id, and no use has to change. */
        e->cursor.newest->id = inst->id;
        e->cursor.newest = NULL;
        if (value == m->bound - 1)
            m->defs[--m->bound] = UNDEFINED;
    } else if (has_unreadable_mention(m, inst->id)) {
        /* A last resort, since drivers compile OpCopyObject to a stack allocation. */
        uint32_t *copy = insert_at(m, &e->cursor, SpvOpCopyObject, 4);
        memcpy(copy + 1, (uint32_t[]){inst->type, inst->id, value}, 3 * sizeof *copy);
    } else {
        set_substitute(m, inst->id, value);
    }
}

bool replace_global(Module *m, Id old, Id substitute)
{
    const Inst *from = def(m, old), *to = def(m, substitute);
    ASSERT(!find_function(m, from) && is_defined(m, substitute) && !find_function(m, to));
    ASSERT(is_a(from, OP_TYPE) == is_a(to, OP_TYPE));
    if (has_unreadable_mention(m, old))
        return false;
    remove_inst(m, from);
    set_substitute(m, old, substitute);
    edits(m)->unsettles_globals |= is_a(from, OP_TYPE) || !is_old(m, to) || to > from;
    return true;
}

void transfer_annotations(Module *m, Id id, AnnotationTransfer transfer, Id receiver)
{
    ASSERT(id < m->bound && receiver < m->bound);
    id_set(&edits(m)->transfers, id, receiver << 3 | transfer);
}
