/* OpenCL's build options, sorted by who needs them. */
#ifndef SPVL_BUILD_OPTIONS_H
#define SPVL_BUILD_OPTIONS_H

#include "text.h"

typedef struct BuildOptions {
    Text for_clang;   /* a list of words */
    Text for_driver;  /* a string: what still matters once the source is SPIR-V */
    unsigned version; /* of -cl-std, as __OPENCL_C_VERSION__ has it; 0 if there is none */
    bool wants_uniform_groups;
} BuildOptions;

/* Returns null, or what is wrong. Only known options pass, so none can make clang load or write a
 * file. An unknown one is named in `diagnostics`. Free the options in either case. */
const char *parse_build_options(const char *text, BuildOptions *options, Text *diagnostics);
void free_build_options(BuildOptions *options);

#endif
