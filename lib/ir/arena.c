#include "ir/arena.h"

#include <stdlib.h>
#include <string.h>

typedef struct Chunk {
    struct Chunk *older;
    uint64_t data[];
} Chunk;

void *reallocate(Failure *failure, void *block, size_t size)
{
    void *moved = realloc(block, size);
    if (!moved)
        fail(failure, SPVL_OUT_OF_MEMORY, NO_OFFSET, "out of memory");
    return moved;
}

Arena arena_create(Failure *failure, void *home, size_t home_size)
{
    return (Arena){failure, NULL, home, home_size, home, home_size};
}

void *arena_alloc_chunk(Arena *arena, size_t size)
{
    /* A large block gets a chunk of its own, and the current chunk stays in use. */
    size_t capacity = size >= CHUNK_SIZE / 4 + 1 ? size : CHUNK_SIZE;
    Chunk *chunk = reallocate(arena->failure, NULL, sizeof(Chunk) + capacity);
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    if (capacity > size) {
        arena->next = (char *)chunk->data + size;
        arena->left = capacity - size;
    }
    return chunk->data;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    char *copy = memcpy(arena_alloc(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

void arena_rewind(Arena *arena, Arena earlier)
{
    while (arena->chunks != earlier.chunks) {
        Chunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
    *arena = earlier;
}

void arena_clear(Arena *arena)
{
    arena_rewind(arena, arena_create(arena->failure, arena->home, arena->home_size));
}
