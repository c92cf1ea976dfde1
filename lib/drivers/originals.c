#include "originals.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static int compare_programs(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const Original *)a)->program;
    uintptr_t right = (uintptr_t)((const Original *)b)->program;
    return (left > right) - (left < right);
}

static Original *find_locked(cl_program program)
{
    Original key = {.program = program}, **entry = tfind(&key, &tree, compare_programs);
    return entry ? *entry : NULL;
}

bool keep_original(cl_program program, const void *bytes, size_t size)
{
    Original *original = malloc(sizeof *original + size);
    if (!original)
        return false;
    *original = (Original){program, 1, size};
    memcpy(original->bytes, bytes, size);

    pthread_mutex_lock(&lock);
    Original **entry = tsearch(original, &tree, compare_programs);
    bool is_kept = entry && *entry == original;
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        free(original);
    return is_kept;
}

void retain_original(cl_program program, size_t references)
{
    pthread_mutex_lock(&lock);
    Original *original = find_locked(program);
    if (original)
        original->references += references;
    pthread_mutex_unlock(&lock);
}

void release_original(cl_program program)
{
    pthread_mutex_lock(&lock);
    Original *original = find_locked(program);
    if (original && !--original->references) {
        tdelete(original, &tree, compare_programs);
        free(original);
    }
    pthread_mutex_unlock(&lock);
}

const Original *find_original(cl_program program)
{
    pthread_mutex_lock(&lock);
    const Original *original = find_locked(program);
    pthread_mutex_unlock(&lock);
    return original;
}

bool has_originals(void)
{
    pthread_mutex_lock(&lock);
    bool has_any = tree != NULL;
    pthread_mutex_unlock(&lock);
    return has_any;
}

void drop_originals(void)
{
    pthread_mutex_lock(&lock);
    tdestroy(tree, free);
    tree = NULL;
    pthread_mutex_unlock(&lock);
}
