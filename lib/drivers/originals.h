/* The modules that the layer replaced, kept for CL_PROGRAM_IL while the application can still
 * reach their programs. Thread-safe. */
#ifndef SPVL_ORIGINALS_H
#define SPVL_ORIGINALS_H

#include <CL/cl.h>
#include <stdbool.h>

typedef struct Original {
    cl_program program;
    size_t references, size;
    unsigned char bytes[];
} Original;

/* Starts with one reference. False if memory ran out. */
bool keep_original(cl_program program, const void *bytes, size_t size);

/* These do nothing for a program that has no original. */
void retain_original(cl_program program, size_t references);
void release_original(cl_program program);

/* Valid while the caller holds a reference to the program. */
const Original *find_original(cl_program program);

bool has_originals(void);
void drop_originals(void);

#endif
