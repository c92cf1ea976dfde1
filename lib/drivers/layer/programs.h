/* The layer's record of a program. Its references are those to the program and to its kernels. */
#ifndef SPVL_PROGRAMS_H
#define SPVL_PROGRAMS_H

#include "layer.h"
#include "records.h"

#include <pthread.h>

typedef enum { FROM_MODULE, FROM_SOURCE, FROM_BINARY, FROM_LINK } Origin;

/* What the last build, compilation or link left. */
typedef struct Build {
    Text options;
    bool is_mixed; /* some device was built with other options */
    Text objects;  /* pointers: those that a compiled program or a library brings to a link */

    cl_program twin;
    bool is_unoptimized; /* we added UNOPTIMIZED to the options of the driver's own build */
    bool has_uniform_groups;
} Build;

/* With the macro, the source sees no difference. */
#define UNOPTIMIZED " -D__OPTIMIZE__ -cl-opt-disable"

typedef struct Program {
    Record record;
    Origin origin;
    uint64_t hash; /* of a binary, for the log */
    pthread_mutex_t lock;
    Build build; /* under the lock */

    /* The module that we replaced, for CL_PROGRAM_IL. */
    size_t size, legal_size;
    unsigned char bytes[];
} Program;

/* These do nothing for a null program. If memory runs out, the program has no record. One made from
 * a module that did not change needs none. */
void keep_program(cl_program program, Origin origin, uint64_t hash);
void keep_module(cl_program program, const void *bytes, size_t size, const spvl_result *result);
void forget_program(cl_program program);

void swap_build(Program *program, Build *build);
void clear_build(Build *build);

/* The program's build, with only its twin and flags. The caller clears it. */
Build borrow_twin(cl_program handle);

#endif
