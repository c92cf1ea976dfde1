/* Expands folders, and pairs each input with its output. */
#ifndef SPVL_INPUTS_H
#define SPVL_INPUTS_H

#include "arguments.h"

/* `output` is null if nothing is to be written, and `error` unless the input cannot be taken. */
typedef ExitCode Visit(void *context, const char *input, const char *output, const char *error);

/* Returns the worst of the exit codes. */
ExitCode visit_inputs(const Arguments *a, Visit *visit, void *context);

#endif
