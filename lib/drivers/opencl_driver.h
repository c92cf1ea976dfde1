/* From OpenCL devices to their driver's name and rules. The caller destroys the options. */
#ifndef SPVL_OPENCL_DRIVER_H
#define SPVL_OPENCL_DRIVER_H

#include "handover.h"

#include <CL/cl_icd.h>

Driver spvl__driver_of_devices(const cl_icd_dispatch *cl, const cl_device_id *devices,
                               size_t count);
Driver spvl__driver_of_context(const cl_icd_dispatch *cl, cl_context context);

#endif
