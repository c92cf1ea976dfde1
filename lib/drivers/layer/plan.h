/* What the layer does about one build or link of OpenCL C, and what it tells the user. */
#ifndef SPVL_PLAN_H
#define SPVL_PLAN_H

#include "layer.h"

typedef enum { SOURCE_OFF, SOURCE_WHERE_NEEDED, SOURCE_ALWAYS } SourceMode;
SourceMode source_mode(void);

typedef struct Plan {
    cl_context context;
    Text devices;
    Driver driver;
    uint64_t hash; /* of the source, for the log */

    /* With neither of these, the program needs a twin. */
    const char *idle_because; /* the driver's own build is all that it needs, or can have */
    const char *problem;      /* it is not protected */
    Text diagnostics;

    Text spirv;
    spvl_result *result;
    bool is_logged;
} Plan;

/* Takes `devices`. */
void open_plan(Plan *plan, cl_context context, Text devices);
void close_plan(Plan *plan);

static inline bool is_going_on(const Plan *plan)
{
    return !plan->idle_because && !plan->problem;
}

static inline bool is_pocl(const Plan *plan)
{
    return plan->driver.family && !strcmp(plan->driver.family, "pocl");
}

/* Whether a list of devices, as clBuildProgram and clLinkProgram take it, has this one. */
bool is_listed(cl_device_id device, cl_uint count, const cl_device_id *list);

/* Links the objects, and sees whether they have a bug of the driver's. What is settled then, it
 * tells at once, as the driver's build may end the process. */
void decide(Plan *plan, const Text *objects);

/* `status` is that of the call, and `program` its program, which may be null after a failure. */
void report(const Plan *plan, cl_program program, cl_int status);

/* Once in a process. */
void warn_unprotected(const char *problem);

/* For a program that the layer has no source or module of. */
void log_untouched(cl_program program, const char *kind, uint64_t hash, const char *reason);

#endif
