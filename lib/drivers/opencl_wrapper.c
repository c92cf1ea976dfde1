#include "opencl_driver.h"

#include <spv_legalize_opencl.h>

cl_program CL_API_CALL spvl_clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                                  cl_int *errcode_ret)
{
    static const cl_icd_dispatch loader = {
        .clGetPlatformInfo = clGetPlatformInfo,
        .clGetDeviceInfo = clGetDeviceInfo,
        .clGetContextInfo = clGetContextInfo,
    };
    Driver driver = spvl__driver_of_context(&loader, context);
    spvl_result *result = spvl__hand_over(&driver, &il, &length);
    spvl_options_destroy(driver.options);
    cl_program program = clCreateProgramWithIL(context, il, length, errcode_ret);
    spvl_result_destroy(result);
    return program;
}
