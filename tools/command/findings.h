/* The report on each input, for people or as JSON. */
#ifndef SPVL_FINDINGS_H
#define SPVL_FINDINGS_H

#include "arguments.h"

/* `error` is null after success; `result` may be null otherwise. */
ExitCode report_input(const Arguments *a, const char *path, const spvl_result *result,
                      const char *error);
/* After at least one input. */
void end_report(const Arguments *a);

/* On standard error. Returns EXIT_ERROR. */
ExitCode report_error(const char *path, const char *error);

#endif
