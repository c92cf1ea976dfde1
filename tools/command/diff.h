#ifndef SPVL_DIFF_H
#define SPVL_DIFF_H

#include "files.h"

/* Prints the unified diff of two modules as assembly. Returns null, or the cause of a failure. */
char *print_diff(const char *path, const Bytes *before, const void *after, size_t after_size);

#endif
