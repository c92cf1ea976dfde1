#ifndef SPVL_PROCESS_H
#define SPVL_PROCESS_H

#include "arguments.h"

/* Reads, legalizes, writes and reports each module on the command line. */
ExitCode process_inputs(Arguments *a);

#endif
