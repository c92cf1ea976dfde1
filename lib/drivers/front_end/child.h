/* Runs a tool in a child process: with no shell, no environment, no file on disk and a time limit.
 * Thread-safe. */
#ifndef SPVL_CHILD_H
#define SPVL_CHILD_H

#include "text.h"

typedef struct Child {
    Text words; /* the tool's path, then its arguments */
    Text files; /* the descriptors that it inherits */
} Child;

/* Returns N, where the child can open /proc/self/fd/N to read these bytes. */
int child_file(Child *child, const void *bytes, size_t size);
#define CHILD_FILE "/proc/self/fd/%d"

/* Returns null, or else `failure` or another reason. Adds the tool's standard output to `output`
 * and its standard error to `diagnostics`, and frees the child. */
const char *child_run(Child *child, const void *input, size_t input_size, Text *output,
                      Text *diagnostics, const char *failure);

#endif
