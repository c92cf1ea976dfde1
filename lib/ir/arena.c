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

void arena_set_home(Arena *arena, void *home, size_t size)
{
    arena->home = home;
    arena->home_size = size;
    arena_clear(arena);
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

static void free_chunks(Arena *arena, const Chunk *kept)
{
    while (arena->chunks != kept) {
        Chunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
}

void arena_rewind(Arena *arena, const Arena *earlier)
{
    free_chunks(arena, earlier->chunks);
    *arena = *earlier;
}

void arena_clear(Arena *arena)
{
    free_chunks(arena, NULL);
    arena->next = arena->home;
    arena->left = arena->home_size;
}
