/* What the OpenCL wrapper and the layer share. Each brings its own table of OpenCL's functions. */
#ifndef SPVL_OPENCL_CONTEXT_H
#define SPVL_OPENCL_CONTEXT_H

#include <CL/cl_icd.h>
#include <spv_legalize.h>

/* Returns the driver's family, or null. */
const char *spvl__add_opencl_device(const cl_icd_dispatch *cl, cl_device_id device,
                                    spvl_options *options);

#endif
