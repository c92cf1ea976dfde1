/* The command line. */
#ifndef SPVL_ARGUMENTS_H
#define SPVL_ARGUMENTS_H

#include <spv_legalize.h>
#include <stdbool.h>

/* Ordered, so that the worst of several is the greatest. */
typedef enum { EXIT_CLEAN, EXIT_FINDINGS, EXIT_ERROR } ExitCode;

static inline ExitCode worse(ExitCode a, ExitCode b)
{
    return a > b ? a : b;
}

typedef enum { FORM_UNSPECIFIED, FORM_BINARY, FORM_TEXT } Form;

typedef struct Arguments {
    spvl_options *options;
    spvl_options *source_options; /* less the bugs that spare a driver's build from OpenCL C */
    char **inputs, **targets;
    int input_count, target_count;
    const char *output, *build_options;
    Form form;
    int text_version; /* the minor version for assembly text, or -1 */
    bool in_place, check, diff, strict, quiet, validate, json;
} Arguments;

/* Exits after a usage error, and after an option such as --help that is a whole job. */
Arguments parse_arguments(int argc, char **argv);

#endif
