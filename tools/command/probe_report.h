/* What `probe` prints, as a table or as JSON. */
#ifndef SPVL_PROBE_REPORT_H
#define SPVL_PROBE_REPORT_H

#include "trial.h"

typedef struct Verdict {
    const char *rule;
    Outcome before, after;
    bool is_in_table;
    bool is_too_new; /* for our SPIRV-Tools to assemble its canary, which then did not run */
} Verdict;

/* What a rule did for a module. A needed one is among the fewest that make it build. */
typedef enum { UNUSED, APPLIED, NEEDED } Role;

typedef struct Build {
    const char *path;
    Outcome before, after;
    Role *roles;    /* by the index of the rule */
    char *saved_in; /* the folder of a bug report, or null */
} Build;

/* `index` counts one device's verdicts or builds. */
typedef struct ProbeReport {
    void (*begin_device)(const Device *device, bool has_modules);
    void (*verdict)(size_t index, const Verdict *verdict);
    void (*build)(size_t index, const Build *build);
    const char *start, *end_of_device, *end;
} ProbeReport;

extern const ProbeReport probe_table, probe_json;

/* The text of a bug report. */
Bytes describe_build(const Device *device, const Build *build, const char *build_options);

#endif
