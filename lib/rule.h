/* What a rule says of itself. Each file in passes/pipeline.txt defines one `const Rule`. */
#ifndef SPVL_RULE_H
#define SPVL_RULE_H

#include "ir/module.h"

typedef enum { INTEL_CPU, INTEL_GPU, POCL, FAMILY_COUNT } Family;

/* The builds that differ from the rest of their family. An Intel GPU driver's version does not
 * tell which IGC it loads, so that family has none. */
enum { CPU_2025_3 = 1, CPU_2026_2 = 2, NEWER_CPUS = CPU_2025_3 | CPU_2026_2, POCL_BEFORE_7 = 4 };

typedef struct Need {
    const char *evidence; /* null if the family does not need the rule */
    const char *link;     /* null if the best account is our manual's */
    unsigned absent_in;   /* the builds that were seen not to have the bug */

    /* The builds on which the rewrite is no cure. For them its findings are reported as left,
     * and its edits dropped, so such a rule must not commit by itself. */
    unsigned incurable_in;
    const char *incurable_because;
} Need;

typedef struct Rule {
    const char *name, *manual;
    void (*run)(Module *m); /* records edits and findings; its caller commits them */
    const char *summary, *explanation;
    Need needs[FAMILY_COUNT];
} Rule;

#define NAMED(text) .name = (text), .manual = "docs/rules.md#" text
#define IGC_ISSUE(number) "https://github.com/intel/intel-graphics-compiler/issues/" #number
#define POCL_SOURCE(file) "https://github.com/pocl/pocl/blob/v7.1/lib/llvmopencl/" file

#include "pipeline.h"

#endif
