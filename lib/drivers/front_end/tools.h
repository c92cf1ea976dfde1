/* Where clang and the SPIR-V translator are. */
#ifndef SPVL_TOOLS_H
#define SPVL_TOOLS_H

#include <limits.h>

typedef struct Tools {
    char clang[PATH_MAX], translator[PATH_MAX];
    long version; /* LLVM's major one, or 0 if the names have none */
} Tools;

/* $SPV_LEGALIZE_CLANG with the llvm-spirv beside it, or else the newest clang-N and llvm-spirv-N
 * that share a folder on the PATH. Null if there is no such pair. Looks once. Thread-safe. */
const Tools *find_tools(void);

#define NO_TOOLS                                                                           \
    "no front end was found: install clang-N and llvm-spirv-N of one version from 15 on, " \
    "or set SPV_LEGALIZE_CLANG"

#endif
