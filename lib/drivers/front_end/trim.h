#ifndef SPVL_TRIM_H
#define SPVL_TRIM_H

#include "text.h"

/* Takes two things out of the translator's output for a whole program:
 * - The export of each function that is no kernel. clang exports all that are not static, and the
 *   rules must assume the worst of an export's callers.
 * - OpenCL.DebugInfo.100, which comes out invalid. OpLine stays. */
void trim_module(Text *spirv);

#endif
