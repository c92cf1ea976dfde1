#include "heap.h"

#include <malloc.h>

Heap heap;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker picks these names */
void *__real_realloc(void *block, size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);
void *__wrap_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *block);

static bool fails_now(void)
{
    return heap.is_watched && ++heap.calls == heap.fails_at;
}

static void *count_block(void *block, size_t replaced)
{
    if (block && heap.is_watched) {
        heap.bytes += malloc_usable_size(block) - replaced;
        heap.peak = heap.bytes > heap.peak ? heap.bytes : heap.peak;
    }
    return block;
}

void *__wrap_realloc(void *block, size_t size)
{
    size_t replaced = heap.is_watched ? malloc_usable_size(block) : 0;
    return fails_now() ? NULL : count_block(__real_realloc(block, size), replaced);
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails_now() ? NULL : count_block(__real_calloc(count, size), 0);
}

void __wrap_free(void *block)
{
    if (heap.is_watched)
        heap.bytes -= malloc_usable_size(block);
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier) */
