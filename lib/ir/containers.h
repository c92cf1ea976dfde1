/* Vectors, lists and maps that live in an arena. All start as zeros. */
#ifndef SPVL_CONTAINERS_H
#define SPVL_CONTAINERS_H

#include "ir/arena.h"

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* Whether `text` is exactly the first `length` characters at `start`. */
static inline bool is_text_of(const char *text, const char *start, size_t length)
{
    return !strncmp(text, start, length) && !text[length];
}

#define VECTOR(type)                                          \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        uint32_t count, capacity;                             \
    }

typedef VECTOR(uint32_t) Numbers;

void *vector_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size);

/* Pushing moves the items. The pushed expression must not touch the vector. */
#define PUSH(arena, vector, ...)                                                                \
    do {                                                                                        \
        if ((vector).count == (vector).capacity)                                                \
            (vector).items =                                                                    \
                vector_grow(arena, (vector).items, &(vector).capacity, sizeof *(vector).items); \
        (vector).items[(vector).count++] = (__VA_ARGS__);                                       \
    } while (0)

#define POP(vector) ((vector).items[--(vector).count])

#define FOR_EACH(type, item, vector)                                           \
    for (type *item = (vector).items, /* NOLINT(bugprone-macro-parentheses) */ \
             *item##_end = (vector).count ? (item) + (vector).count : (item);  \
         (item) != item##_end; (item)++)

/* A table from ids to numbers, 0 where unset. Most hold few ids, so pages are made on demand, and
 * an empty table costs nothing. */
enum { ID_PAGE_SIZE = 32 };

typedef struct IdMap {
    Arena *arena;
    uint32_t **pages;
    uint32_t page_count, expected_ids;
} IdMap;

uint32_t *id_map_add_page(IdMap *map, uint32_t id);

static inline bool is_empty_map(const IdMap *map)
{
    return !map->page_count;
}

static inline uint32_t *id_page(const IdMap *map, uint32_t id)
{
    return id / ID_PAGE_SIZE < map->page_count ? map->pages[id / ID_PAGE_SIZE] : NULL;
}

static inline uint32_t id_get(const IdMap *map, uint32_t id)
{
    const uint32_t *page = id_page(map, id);
    return page ? page[id % ID_PAGE_SIZE] : 0;
}

/* `id` must be one that the module defines or the builder made, never a raw operand. */
static inline void id_set(IdMap *map, uint32_t id, uint32_t value)
{
    uint32_t *page = id_page(map, id);
    (page ? page : id_map_add_page(map, id))[id % ID_PAGE_SIZE] = value;
}

/* A list of numbers for each id, newest first. */
typedef struct ListNode {
    uint32_t value, next;
} ListNode;

typedef struct IdLists {
    IdMap heads;
    VECTOR(ListNode) nodes;
} IdLists;

void list_add(IdLists *lists, uint32_t id, uint32_t value);

static inline bool list_next(const IdLists *lists, uint32_t *node, uint32_t *value)
{
    if (!*node)
        return false;
    *value = lists->nodes.items[*node - 1].value;
    *node = lists->nodes.items[*node - 1].next;
    return true;
}

#define FOR_EACH_LISTED(value, lists, id)                            \
    for (uint32_t value, value##_node = id_get(&(lists)->heads, id); \
         list_next(lists, &value##_node, &(value));)

/* A hash table from any 64-bit key to a number, 0 where unset. */
typedef struct HashMap {
    struct HashSlot *slots;
    uint32_t count, capacity;
} HashMap;

uint32_t hash_get(const HashMap *map, uint64_t key);
void hash_set(Arena *arena, HashMap *map, uint64_t key, uint32_t value);

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Each bit of the result depends on most bits of `x`. Distinct inputs stay distinct. */
static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return x ^ x >> 32;
}

#endif
