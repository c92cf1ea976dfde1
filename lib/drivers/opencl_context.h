/* What the OpenCL wrapper and the layer share. Each brings its own table of OpenCL's functions. */
#ifndef SPVL_OPENCL_CONTEXT_H
#define SPVL_OPENCL_CONTEXT_H

#include "handover.h"

#include <CL/cl_icd.h>

/* Returns the driver's family, or null. */
const char *spvl__add_opencl_device(const cl_icd_dispatch *cl, cl_device_id device,
                                    spvl_options *options);

/* spvl__hand_over(), with the rules for the context's devices. */
spvl_result *spvl__hand_over_to_context(const cl_icd_dispatch *cl, cl_context context,
                                        const void **il, size_t *length);

#endif
