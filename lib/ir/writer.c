/* Applies the edits: untouched stretches are copied as blocks, with the splices between them. */
#include "ir/commit.h"
#include "ir/reader.h"

#include <stdlib.h>
#include <string.h>

typedef struct Order {
    uint64_t key;
    const Splice *splice;
} Order;

static int compare_order(const void *a, const void *b)
{
    uint64_t left = ((const Order *)a)->key, right = ((const Order *)b)->key;
    return (left > right) - (left < right);
}

static Order *sort_splices(Module *m, const Edits *e)
{
    Order *order = arena_alloc(&m->scratch, e->splices.count * sizeof *order);
    for (uint32_t i = 0; i < e->splices.count; i++)
        order[i] = (Order){splice_order(e->splices.items[i]), e->splices.items[i]};
    qsort(order, e->splices.count, sizeof *order, compare_order);
    return order;
}

static uint32_t *append(uint32_t *out, const uint32_t *words, uint32_t count)
{
    memmove(out, words, count * sizeof *out);
    return out + count;
}

/* Makes `owned_words` large enough for the next version, and returns where the old one then lies.
 * If that was there already, it moves up just far enough that the writer cannot overtake it. */
static const uint32_t *make_room(Module *m, uint64_t added_words)
{
    bool is_in_place = m->owned_words != NULL;
    size_t needed = m->size + added_words;
    if (needed > m->owned_capacity) {
        size_t capacity = needed + needed / 32;
        m->owned_words = reallocate(m->failure, m->owned_words, capacity * sizeof(Id));
        m->owned_capacity = capacity;
    }
    return is_in_place ? memmove(m->owned_words + added_words, m->owned_words, m->size * sizeof(Id))
                       : m->words;
}

static void write_words(Module *m, const Edits *e)
{
    const Order *order = sort_splices(m, e);
    const uint32_t *old = make_room(m, e->added_words);
    uint32_t *out = m->owned_words;
    uint32_t copied = 0;
    for (uint32_t i = 0; i < e->splices.count; i++) {
        const Splice *splice = order[i].splice;
        bool is_second_edit_of_instruction = splice->offset < copied;
        ASSERT(!is_second_edit_of_instruction);
        if (splice->offset > copied)
            out = append(out, old + copied, splice->offset - copied);
        copied = MAX(copied, splice->offset + splice->removed_words);
        for (Pending *pending = splice->first; pending; pending = pending->next)
            out = append(out, pending->words, pending->words[0] >> SpvWordCountShift);
    }
    m->size = (uint32_t)(append(out, old + copied, m->size - copied) - m->owned_words);
    m->words = m->owned_words;
    m->owned_words[VERSION_WORD] = e->version;
    m->owned_words[BOUND_WORD] = m->bound;
}

static bool has_edits(const Module *m)
{
    const Edits *e = m->cache.edits;
    return e && (e->splices.count || !is_empty_map(&e->transfers) ||
                 e->version != m->words[VERSION_WORD]);
}

static void apply_edits(Module *m)
{
    resolve_substitutes(m);
    edit_annotations(m);
    edit_interfaces(m);
    rename_split_predecessors(m);
    substitute_uses(m);
    write_words(m, m->cache.edits);
    m->changed = true;
    index_module(m);
}

bool commit(Module *m)
{
    if (!has_edits(m))
        return false;
    bool unsettles_globals = edits(m)->unsettles_globals;
    apply_edits(m);
    if (unsettles_globals)
        settle_globals(m);
    if (has_edits(m))
        apply_edits(m);
    return true;
}

void discard_edits(Module *m)
{
    if (has_edits(m))
        index_module(m);
}
