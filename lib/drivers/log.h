/* SPV_LEGALIZE_LOG: a line on standard error for each program. */
#ifndef SPVL_LOG_H
#define SPVL_LOG_H

#include <spv_legalize.h>
#include <stdbool.h>

typedef struct LogLine {
    const char *kind; /* what the program was made from */
    uint64_t hash;
    const char *driver;
    const char *outcome, *reason, *detail; /* the last two may be null */
    const spvl_result *result;             /* may be null */
    bool is_rewritten;                     /* so that the result's rules follow the outcome */

    /* The kernels are those of the module, or else these, between semicolons. */
    const void *module;
    size_t module_size;
    const char *kernels;
} LogLine;

#define BINARY_REASON "no rule can read a driver's binary"

bool spvl__is_logging(void);

/* Adds a line for each shape that the result left unfixed. */
void spvl__log(const LogLine *line);

#endif
