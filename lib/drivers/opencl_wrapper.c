#include "opencl_context.h"

#include <spv_legalize_opencl.h>

cl_program CL_API_CALL spvl_clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                                  cl_int *errcode_ret)
{
    static const cl_icd_dispatch loader = {
        .clGetPlatformInfo = clGetPlatformInfo,
        .clGetDeviceInfo = clGetDeviceInfo,
        .clGetContextInfo = clGetContextInfo,
    };
    spvl_result *result = spvl__hand_over_to_context(&loader, context, &il, &length);
    cl_program program = clCreateProgramWithIL(context, il, length, errcode_ret);
    spvl_result_destroy(result);
    return program;
}
