/* What the layer keeps about a program or a kernel, for as long as the application can reach it.
 * Thread-safe. No lock is held between calls, or while a record is destroyed. */
#ifndef SPVL_RECORDS_H
#define SPVL_RECORDS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { PROGRAMS, KERNELS, TABLE_COUNT } Table;

/* The first member of a structure from malloc. */
typedef struct Record {
    Table table;
    const void *handle;
    void (*clear)(struct Record *record); /* lets go of what the structure holds */
    size_t references;                    /* the application's; 0 once it has left its table */
    size_t borrowers;                     /* calls in progress */
} Record;

/* Starts with one reference, and takes the place of any other at that handle. If memory runs out,
 * it is destroyed and the result is false. */
bool keep_record(Record *record);

/* These do nothing for a handle that has no record. */
void forget_record(Table table, const void *handle);
void retain_record(Table table, const void *handle, size_t references);

/* Null if there is none. Stays valid until it is given back, even if its object dies and another
 * gets the address. `is_released` takes one reference off it. */
void *borrow_record(Table table, const void *handle);
void give_back_record(void *borrowed, bool is_released);

bool has_records(Table table);

/* At exit, when the drivers may be gone, so nothing is cleared. */
void drop_records(void);

#endif
