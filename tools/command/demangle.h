#ifndef SPVL_DEMANGLE_H
#define SPVL_DEMANGLE_H

#include <stdio.h>

/* Prints a function's name as its author wrote it, as plain text. A long one is cut short. */
void print_demangled(FILE *stream, const char *name);

#endif
