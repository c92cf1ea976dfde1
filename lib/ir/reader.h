/* From bytes to an indexed module. Checks what the passes rely on; it is not a validator. */
#ifndef SPVL_READER_H
#define SPVL_READER_H

#include "ir/module.h"

/* Borrows `bytes` if they are aligned and in the host's order, and copies them otherwise. */
void read_module(Module *m, const void *bytes, size_t size);

/* Rebuilds the index after the words changed. */
void index_module(Module *m);

#endif
