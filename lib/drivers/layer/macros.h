/* The macros that depend on the device and its compiler. */
#ifndef SPVL_MACROS_H
#define SPVL_MACROS_H

#include "front_end/front_end.h"
#include "plan.h"

/* Moves `*text` to its next identifier, and returns the length of that, or 0 at the end. */
int next_name(const char **text);

/* All that we know of, and the device's extensions and features, each between two spaces. */
Text macro_names(const Text *extensions);

/* Whether the source has one of the names outside a #pragma, or includes a file, which may. */
bool mentions_any(const Text *source, const Text *names);

/* Has the driver build a small program that shows the macros, once for each kind of device and
 * language. Sets the dialect's version, and its prelude for each
 * macro that the build options do not set. Returns null, or what went wrong. Thread-safe. */
const char *ask_for_macros(const Plan *plan, const Text *names, const BuildOptions *options,
                           Dialect *dialect);

#endif
