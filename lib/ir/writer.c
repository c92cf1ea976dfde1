/* Applies the edits: untouched stretches are copied as blocks, with the splices between them. */
#include "ir/edits.h"
#include "ir/operands.h"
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

/* By place, then rank, then age. */
static Order *sort_splices(Module *m, const Edits *e)
{
    Order *order = arena_alloc(&m->scratch, e->splices.count * sizeof *order);
    for (uint32_t i = 0; i < e->splices.count; i++) {
        const Splice *splice = e->splices.items[i];
        order[i] = (Order){pair_key(splice->offset << 2 | splice->rank, i), splice};
    }
    qsort(order, e->splices.count, sizeof *order, compare_order);
    return order;
}

static uint32_t *append(uint32_t *out, const uint32_t *words, uint32_t count)
{
    memcpy(out, words, count * sizeof *out);
    return out + count;
}

static uint32_t write_words(const Module *m, const Order *order, uint32_t count, uint32_t *words)
{
    uint32_t *out = words;
    uint32_t copied = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Splice *splice = order[i].splice;
        if (splice->offset > copied)
            out = append(out, m->words + copied, splice->offset - copied);
        copied = MAX(copied, splice->offset + splice->removed_words);
        for (const Pending *pending = splice->first; pending; pending = pending->next)
            out = append(out, pending->words, pending->words[0] >> SpvWordCountShift);
    }
    return (uint32_t)(append(out, m->words + copied, m->size - copied) - words);
}

/* A substitute may have a substitute. Follows each such chain once. */
static void shorten_substitutes(const Module *m, IdMap *substitutes)
{
    for (Id id = 1; !is_empty_map(substitutes) && id < m->bound; id++) {
        Id last = id;
        for (uint32_t steps = 0; id_get(substitutes, last); steps++) {
            if (steps == m->bound)
                malformed(m, def(m, id), "depends on its own result");
            last = id_get(substitutes, last);
        }
        for (Id at = id, next; at != last; at = next) {
            next = id_get(substitutes, at);
            id_set(substitutes, at, last);
        }
    }
}

static void substitute_uses(const Module *m, const IdMap *substitutes, uint32_t *words,
                            uint32_t size)
{
    bool in_functions = false;
    for (uint32_t *at = words + HEADER_WORDS; at < words + size; at += *at >> SpvWordCountShift) {
        const Inst *inst = (const Inst *)at;
        in_functions |= op(inst) == SpvOpFunction;
        /* Backwards, since the selector of an OpSwitch says how to read the words after it. */
        for (uint32_t i = word_count(inst) - 1; in_functions && i >= first_operand(inst); i--) {
            if (id_get(substitutes, at[i]) && word_kind(m, inst, i) == WORD_ID)
                at[i] = id_get(substitutes, at[i]);
        }
    }
}

bool write_module(Module *m)
{
    Edits *e = m->cache.edits;
    if (!e ||
        (!e->splices.count && is_empty_map(&e->bequests) && e->version == m->words[VERSION_WORD]))
        return false;

    edit_annotations(m);
    shorten_substitutes(m, &e->substitutes);
    arena_clear(&m->version_arena); /* which makes room for the new words */
    const Order *order = sort_splices(m, e);

    /* Nothing can fail from here until the module owns the new words. */
    uint32_t *words = reallocate(m->failure, NULL, (m->size + e->added_words) * sizeof *words);
    uint32_t size = write_words(m, order, e->splices.count, words);
    words[VERSION_WORD] = e->version;
    words[BOUND_WORD] = m->bound;
    if (!is_empty_map(&e->substitutes))
        substitute_uses(m, &e->substitutes, words, size);

    free(m->owned_words);
    m->words = m->owned_words = words;
    m->size = size;
    m->changed = true;
    return true;
}

bool commit(Module *m)
{
    bool is_written = write_module(m);
    if (is_written)
        index_module(m);
    return is_written;
}
