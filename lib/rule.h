/* What a rule says of itself. Each file in passes/pipeline.txt defines one `const Rule`. */
#ifndef SPVL_RULE_H
#define SPVL_RULE_H

#include "ir/module.h"

typedef enum { INTEL_CPU, INTEL_GPU, POCL, RUSTICL, FAMILY_COUNT } Family;

/* The builds that we have seen. An Intel GPU driver's version does not tell which IGC it loads, so
 * that family has none. POCL_7_1 stands for 7.1 on any LLVM. */
enum {
    UNKNOWN_BUILD = 1 << 0, /* any other version, or none */
    CPU_2023_2 = 1 << 1,
    CPU_2024_2 = 1 << 2,
    CPU_2025_3 = 1 << 3,
    CPU_2026_2 = 1 << 4,
    POCL_BEFORE_5 = 1 << 5,
    POCL_5 = 1 << 6,
    POCL_6 = 1 << 7,
    POCL_7_1 = 1 << 8,
    RUSTICL_25_0 = 1 << 9,
    RUSTICL_26_1 = 1 << 10,

    NEWER_CPUS = CPU_2025_3 | CPU_2026_2,
    POCL_BEFORE_7 = POCL_BEFORE_5 | POCL_5 | POCL_6,
    EVERY_BUILD = (1 << 11) - 1
};

typedef struct Need {
    const char *evidence; /* null if the family does not need the rule */
    const char *link;     /* null if the best account is our manual's */
    unsigned absent_in;   /* the builds that were seen not to have the bug */

    /* The builds that list the rule's `needless_with` and need it all the same. */
    unsigned overclaimed_in;

    /* The builds on which the rewrite is no cure. For them its findings are reported as left,
     * and its edits dropped, so such a rule must not commit by itself. */
    unsigned incurable_in;
    const char *incurable_because;
} Need;

typedef struct Rule {
    const char *name, *manual;
    void (*run)(Module *m); /* records edits and findings; its caller commits them */
    const char *summary, *explanation;
    unsigned effects;    /* SPVL_WRONG_RESULTS and the like, over all its drivers */
    const char *symptom; /* what a user sees, with a driver's own words in `backquotes` */
    const char *advice;  /* for the author of a shape that is left; null if none ever is */

    /* What the rewrite gives up, as in "debug information", or null. Such a rule is off unless a
     * target needs it. */
    const char *loses;

    /* Extensions of OpenCL or SPIR-V, with spaces between. A device that lists them all does not
     * need the rule. May be null. */
    const char *needless_with;

    Need needs[FAMILY_COUNT];
} Rule;

#define NAMED(text) .name = (text), .manual = "docs/rules.md#" text
#define NAMED_FEATURE(text) .name = (text), .manual = "docs/features.md#" text
#define IGC_ISSUE(number) "https://github.com/intel/intel-graphics-compiler/issues/" #number
#define POCL_SOURCE(file) "https://github.com/pocl/pocl/blob/v7.1/lib/llvmopencl/" file

#include "pipeline.h"

#endif
