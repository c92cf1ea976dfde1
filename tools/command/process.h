#ifndef SPVL_PROCESS_H
#define SPVL_PROCESS_H

#include "arguments.h"

/* Reads, legalizes, writes and reports one module. `output` may be null. */
ExitCode process_file(const Arguments *a, const char *input, const char *output);

/* The same for all the files and folders on the command line. */
ExitCode process_inputs(const Arguments *a);

#endif
