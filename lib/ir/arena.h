/* Memory that is freed all at once. An allocation that cannot be met fails the run. */
#ifndef SPVL_ARENA_H
#define SPVL_ARENA_H

#include "ir/failure.h"

#include <string.h>

/* Checked builds set this to 0, so that sanitizers and fault injection see every allocation. */
#ifndef CHUNK_SIZE
#define CHUNK_SIZE 4096
#endif

typedef struct Arena {
    Failure *failure;
    struct Chunk *chunks;
    char *next;
    size_t left;
    char *home; /* borrowed memory, which it fills before it allocates any */
    size_t home_size;
} Arena;

/* realloc that fails the run, leaving `block` to its owner. */
void *reallocate(Failure *failure, void *block, size_t size);

void arena_set_home(Arena *arena, void *home, size_t size);
void *arena_alloc_chunk(Arena *arena, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
void arena_clear(Arena *arena);

/* Frees all that was allocated since `earlier` was copied from the arena. */
void arena_rewind(Arena *arena, const Arena *earlier);

static inline void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->left)
        return arena_alloc_chunk(arena, size);
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

/* Takes back the unused end of the newest allocation. Both must be multiples of 8. */
static inline void arena_return(Arena *arena, void *from, const void *end)
{
    if (end == arena->next) {
        arena->left += (size_t)(arena->next - (char *)from);
        arena->next = from;
    }
}

static inline void *arena_zeroed(Arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

#define NEW(arena, type, count) ((type *)arena_zeroed((arena), sizeof(type) * (size_t)(count)))

#endif
