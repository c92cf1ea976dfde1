/* The report on each input, for people or as JSON. */
#ifndef SPVL_FINDINGS_H
#define SPVL_FINDINGS_H

#include "arguments.h"

void begin_report(const Arguments *a);
/* `error` is null after success; `result` may be null otherwise. */
ExitCode report_input(const Arguments *a, const char *path, const spvl_result *result,
                      const char *error);
void end_report(const Arguments *a);

#endif
