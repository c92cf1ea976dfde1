/* The modules that the layer replaced, kept for CL_PROGRAM_IL while the application can still
 * reach their programs. Thread-safe. No lock is held between calls. */
#ifndef SPVL_ORIGINALS_H
#define SPVL_ORIGINALS_H

#include <CL/cl.h>
#include <stdbool.h>

typedef struct Original {
    cl_program program;
    size_t references; /* the application's, to the program and its kernels; 0 once unlisted */
    size_t borrowers;  /* calls in progress */
    size_t size, legal_size;
    unsigned char bytes[];
} Original;

/* Starts with one reference, and takes the place of any other at that address. If memory runs out,
 * the program has no original. */
void keep_original(cl_program program, const void *bytes, size_t size, size_t legal_size);

/* These do nothing for a program that has no original. */
void forget_original(cl_program program);
void retain_original(cl_program program, size_t references);

/* Null if there is none. Stays valid until it is given back, even if its program dies and another
 * gets the address. `is_released` takes one reference off it. */
Original *borrow_original(cl_program program);
void give_back_original(Original *original, bool is_released);

bool has_originals(void);
void drop_originals(void);

#endif
