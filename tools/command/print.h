/* Messages. Paths and names from a module may hold any bytes, and are printed as plain text. */
#ifndef SPVL_PRINT_H
#define SPVL_PRINT_H

#include "arguments.h"

#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Escapes controls and broken UTF-8. `kept` lists the ASCII controls to let through. */
void print_plain(FILE *stream, const char *text, size_t size, const char *kept);
void print_name(FILE *stream, const char *text);
/* A JSON string, or null. */
void print_json(FILE *stream, const char *text);

/* A further member of a JSON object, on standard output. */
void print_member(const char *key, const char *value);
void print_flag(const char *key, bool value);

/* Reads the value of --report. */
bool wants_json(const char *report);

/* Zeroed, and never null. */
void *allocate(size_t count, size_t size);

/* Formats into a new string. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format(const char *pattern, ...);

_Noreturn void die(const char *message);
/* Exits, with an error if standard output could not be written. */
_Noreturn void finish(ExitCode code);

#endif
