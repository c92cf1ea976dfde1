#include "records.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *trees[TABLE_COUNT];
static atomic_bool has_any[TABLE_COUNT]; /* for readers without the lock */

static int compare_handles(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const Record *)a)->handle;
    uintptr_t right = (uintptr_t)((const Record *)b)->handle;
    return (left > right) - (left < right);
}

static Record *find_locked(Table table, const void *handle)
{
    Record key = {.handle = handle}, **entry = tfind(&key, &trees[table], compare_handles);
    return entry ? *entry : NULL;
}

/* Returns the record if it is for the caller to destroy, and not for its last borrower. */
static Record *unlist_locked(Record *record)
{
    if (!record)
        return NULL;
    tdelete(record, &trees[record->table], compare_handles);
    has_any[record->table] = trees[record->table] != NULL;
    record->references = 0;
    return record->borrowers ? NULL : record;
}

static void destroy(Record *record)
{
    if (record)
        record->clear(record);
    free(record);
}

bool keep_record(Record *record)
{
    record->references = 1;
    pthread_mutex_lock(&lock);
    Record *stale = unlist_locked(find_locked(record->table, record->handle));
    bool is_kept = tsearch(record, &trees[record->table], compare_handles);
    has_any[record->table] = trees[record->table] != NULL;
    pthread_mutex_unlock(&lock);
    destroy(stale);
    if (!is_kept)
        destroy(record);
    return is_kept;
}

void forget_record(Table table, const void *handle)
{
    pthread_mutex_lock(&lock);
    Record *stale = unlist_locked(find_locked(table, handle));
    pthread_mutex_unlock(&lock);
    destroy(stale);
}

void retain_record(Table table, const void *handle, size_t references)
{
    pthread_mutex_lock(&lock);
    Record *record = find_locked(table, handle);
    if (record)
        record->references += references;
    pthread_mutex_unlock(&lock);
}

void *borrow_record(Table table, const void *handle)
{
    if (!has_any[table])
        return NULL;
    pthread_mutex_lock(&lock);
    Record *record = find_locked(table, handle);
    if (record)
        record->borrowers++;
    pthread_mutex_unlock(&lock);
    return record;
}

void give_back_record(void *borrowed, bool is_released)
{
    Record *record = borrowed, *dead = NULL;
    if (!record)
        return;
    pthread_mutex_lock(&lock);
    record->borrowers--;
    if (!record->references)
        dead = record->borrowers ? NULL : record;
    else if (is_released && !--record->references)
        dead = unlist_locked(record);
    pthread_mutex_unlock(&lock);
    destroy(dead);
}

bool has_records(Table table)
{
    return has_any[table];
}

static void drop_locked(void *entry)
{
    Record *record = entry;
    record->references = 0;
    if (!record->borrowers)
        free(record);
}

void drop_records(void)
{
    pthread_mutex_lock(&lock);
    for (int table = 0; table < TABLE_COUNT; table++) {
        tdestroy(trees[table], drop_locked);
        trees[table] = NULL;
        has_any[table] = false;
    }
    pthread_mutex_unlock(&lock);
}
