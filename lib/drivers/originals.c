#include "originals.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static atomic_bool has_any; /* tree != NULL, for readers without the lock */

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

/* For one that has left the tree. Its last borrower, if it has any, frees it. */
static void discard_locked(void *entry)
{
    Original *original = entry;
    original->references = 0;
    if (!original->borrowers)
        free(original);
}

static void unlist_locked(Original *original)
{
    if (original) {
        tdelete(original, &tree, compare_programs);
        has_any = tree != NULL;
        discard_locked(original);
    }
}

void keep_original(cl_program program, const void *bytes, size_t size, size_t legal_size)
{
    Original *original = malloc(sizeof *original + size);
    if (original) {
        *original =
            (Original){.program = program, .references = 1, .size = size, .legal_size = legal_size};
        memcpy(original->bytes, bytes, size);
    }
    pthread_mutex_lock(&lock);
    unlist_locked(find_locked(program));
    if (original && tsearch(original, &tree, compare_programs))
        has_any = true;
    else
        free(original);
    pthread_mutex_unlock(&lock);
}

void forget_original(cl_program program)
{
    pthread_mutex_lock(&lock);
    unlist_locked(find_locked(program));
    pthread_mutex_unlock(&lock);
}

void retain_original(cl_program program, size_t references)
{
    pthread_mutex_lock(&lock);
    Original *original = find_locked(program);
    if (original)
        original->references += references;
    pthread_mutex_unlock(&lock);
}

Original *borrow_original(cl_program program)
{
    pthread_mutex_lock(&lock);
    Original *original = find_locked(program);
    if (original)
        original->borrowers++;
    pthread_mutex_unlock(&lock);
    return original;
}

void give_back_original(Original *original, bool is_released)
{
    if (!original)
        return;
    pthread_mutex_lock(&lock);
    original->borrowers--;
    if (!original->references)
        discard_locked(original);
    else if (is_released && !--original->references)
        unlist_locked(original);
    pthread_mutex_unlock(&lock);
}

bool has_originals(void)
{
    return has_any;
}

void drop_originals(void)
{
    pthread_mutex_lock(&lock);
    tdestroy(tree, discard_locked);
    tree = NULL;
    has_any = false;
    pthread_mutex_unlock(&lock);
}
