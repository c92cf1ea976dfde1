#include "ir/containers.h"

#include <string.h>

typedef struct HashSlot {
    uint64_t key;
    uint32_t value;
} HashSlot;

void *vector_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    uint32_t larger = MAX(*capacity * 2, 16);
    void *moved = arena_alloc(arena, larger * item_size);
    if (*capacity)
        memcpy(moved, items, *capacity * item_size);
    *capacity = larger;
    return moved;
}

uint32_t *id_map_add_page(IdMap *map, uint32_t id)
{
    if (id / ID_PAGE_SIZE >= map->page_count) {
        uint32_t count =
            (id < map->expected_ids ? map->expected_ids : id + id / 2) / ID_PAGE_SIZE + 1;
        uint32_t **pages = NEW(map->arena, uint32_t *, count);
        if (map->page_count)
            memcpy(pages, map->pages, map->page_count * sizeof *pages);
        map->pages = pages;
        map->page_count = count;
    }
    return map->pages[id / ID_PAGE_SIZE] = NEW(map->arena, uint32_t, ID_PAGE_SIZE);
}

void list_add(IdLists *lists, uint32_t id, uint32_t value)
{
    PUSH(lists->heads.arena, lists->nodes, (ListNode){value, id_get(&lists->heads, id)});
    id_set(&lists->heads, id, lists->nodes.count);
}

static HashSlot *find_slot(const HashMap *map, uint64_t key)
{
    for (uint64_t at = scramble(key);; at++) {
        HashSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value || slot->key == key)
            return slot;
    }
}

uint32_t hash_get(const HashMap *map, uint64_t key)
{
    return map->count ? find_slot(map, key)->value : 0;
}

void hash_set(Arena *arena, HashMap *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2) {
        HashMap old = *map;
        map->capacity = MAX(old.capacity * 2, 32);
        map->slots = NEW(arena, HashSlot, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++) {
            if (old.slots[i].value)
                *find_slot(map, old.slots[i].key) = old.slots[i];
        }
    }
    HashSlot *slot = find_slot(map, key);
    map->count += !slot->value;
    *slot = (HashSlot){key, value};
}
