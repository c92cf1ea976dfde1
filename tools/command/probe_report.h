/* What `probe` prints, as a table or as JSON. */
#ifndef SPVL_PROBE_REPORT_H
#define SPVL_PROBE_REPORT_H

#include "trial.h"

typedef struct Verdict {
    const char *rule;
    Outcome before, after;
    bool is_in_table;
} Verdict;

/* `index` counts the devices, or one device's verdicts. */
typedef struct ProbeReport {
    void (*begin_device)(size_t index, const Device *device);
    void (*verdict)(size_t index, const Verdict *verdict);
    const char *start, *end_of_device, *end;
} ProbeReport;

extern const ProbeReport probe_table, probe_json;

#endif
