/* A module's findings, gathered as a person reads them. */
#ifndef SPVL_GROUPS_H
#define SPVL_GROUPS_H

#include <spv_legalize.h>

/* The findings of one rule in one kernel that fared alike: rewritten, rewritten at a cost for
 * one reason, or left for one reason. */
typedef struct Group {
    const char *kernel; /* null outside any kernel, and in functions that several share */
    const char *rule, *left_because, *slow_because;
    size_t count;
    size_t first; /* the finding with the lowest source line, else the first */
} Group;

typedef struct Groups {
    Group *items; /* from malloc; by kernel, then by rule */
    size_t count;
} Groups;

Groups group_findings(const spvl_result *result);

/* As strcmp, with null before any text. */
int compare_text(const char *a, const char *b);

#endif
