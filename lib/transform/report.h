/* What the passes did, and what they saw and had to leave. */
#ifndef SPVL_REPORT_H
#define SPVL_REPORT_H

#include "ir/module.h"

typedef struct Finding {
    const char *rule, *left_because, *slow_because, *function, *kernel, *file;
    uint32_t line;
} Finding;

/* Outlives the module, so it owns its strings. */
typedef struct Report {
    Arena arena;
    VECTOR(Finding) findings;
    const char *rule;              /* the one that is running */
    const char *incurable_because; /* why its rewrites do not help a target, or null */
} Report;

/* `inst` is an instruction of the module, or null for its header. */
void report_rewrite(Module *m, const Inst *inst);
/* A rewrite that may slow the kernel. `because` is static text that names the construct. */
void report_costly(Module *m, const Inst *inst, const char *because);
PRINTF_LIKE(3) void report_left(Module *m, const Inst *inst, const char *format, ...);

#endif
