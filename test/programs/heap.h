/* Counts the allocations of a program linked with --wrap for the malloc family, and can fail one.
 */
#ifndef SPVL_HEAP_H
#define SPVL_HEAP_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Heap {
    bool is_watched;
    size_t calls, fails_at; /* from 1; 0 fails none */
    size_t bytes, peak;
} Heap;

extern Heap heap;

#endif
