#ifndef SPVL_TWIN_H
#define SPVL_TWIN_H

#include "plan.h"
#include "programs.h"

/* PoCL optimizes a kernel only when it is launched or saved, and the driver's own never is. */
static inline bool optimizes_in_builds(const Plan *plan)
{
    return !is_pocl(plan);
}

/* The build options with which the driver can build the source and not meet its bugs, some of which
 * end the process. Empty and failed if memory ran out. */
Text harmless_options(const Plan *plan, const char *options);

/* Builds the plan's module for each device that the driver has built `own` for, and puts it in
 * `build` if it has the same kernels. Otherwise the plan gets a problem. */
void make_twin(Plan *plan, cl_program own, const Text *objects, Build *build);

bool is_built_for(cl_program program, cl_device_id device);

#endif
