#include "pretend_driver.h"
#include "support.h"

#include <string.h>

Pretend pretend;

static cl_int reply(const void *data, size_t size, size_t room, void *value, size_t *size_ret)
{
    if (value && room < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, size);
    if (size_ret)
        *size_ret = size;
    return CL_SUCCESS;
}

/* NOLINTBEGIN(misc-unused-parameters): OpenCL sets the signatures */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

static cl_program pretend_il(cl_context in, const void *il, size_t size, cl_int *status)
{
    CHECK(size <= sizeof pretend.il);
    memcpy(pretend.il, il, pretend.il_size = size);
    *status = CL_SUCCESS;
    return THE(cl_program);
}

/* The other calls give a program whose IL differs from the last one's, but has the same size. */
static cl_program pretend_other(void)
{
    memset(pretend.il, 'x', pretend.il_size);
    return THE(cl_program);
}

static cl_program pretend_source(cl_context in, cl_uint count, const char **strings,
                                 const size_t *sizes, cl_int *status)
{
    return pretend_other();
}

static cl_program pretend_binary(cl_context in, cl_uint count, const cl_device_id *devices,
                                 const size_t *sizes, const unsigned char **binaries,
                                 cl_int *statuses, cl_int *status)
{
    return count ? pretend_il(in, binaries[0], sizes[0], status) : pretend_other();
}

static cl_program pretend_built_ins(cl_context in, cl_uint count, const cl_device_id *devices,
                                    const char *names, cl_int *status)
{
    return pretend_other();
}

static cl_program pretend_link(cl_context in, cl_uint count, const cl_device_id *devices,
                               const char *options, cl_uint input_count, const cl_program *inputs,
                               void (*notify)(cl_program, void *), void *data, cl_int *status)
{
    return pretend_other();
}

static cl_kernel pretend_kernel(cl_program program, const char *name, cl_int *status)
{
    return THE(cl_kernel);
}

static cl_int pretend_count_program(cl_program program)
{
    void (*other_thread)(void) = pretend.during_release;
    pretend.during_release = NULL;
    if (other_thread)
        other_thread();
    return pretend.count_status;
}

static cl_int pretend_count_kernel(cl_kernel kernel)
{
    return pretend_count_program(NULL);
}

static cl_int pretend_program_info(cl_program program, cl_uint name, size_t room, void *value,
                                   size_t *size)
{
    return reply(pretend.il, pretend.il_size, room, value, size);
}

/* For a context's device, a device's platform and a kernel's program. */
static cl_int pretend_context_info(cl_context of, cl_uint name, size_t room, void *value,
                                   size_t *size)
{
    return reply(&(void *){&pretend}, sizeof(void *), room, value, size);
}

static cl_int pretend_kernel_info(cl_kernel of, cl_uint name, size_t room, void *value,
                                  size_t *size)
{
    return pretend_context_info(NULL, name, room, value, size);
}

static cl_int pretend_device_info(cl_device_id of, cl_uint name, size_t room, void *value,
                                  size_t *size)
{
    return name == CL_DEVICE_PLATFORM ? pretend_context_info(NULL, name, room, value, size)
                                      : CL_INVALID_VALUE;
}

static cl_int pretend_platform_info(cl_platform_id of, cl_uint name, size_t room, void *value,
                                    size_t *size)
{
    return CL_INVALID_VALUE;
}

static void *pretend_address(cl_platform_id of, const char *name)
{
    void *address;
    memcpy(&address, &(clCreateProgramWithILKHR_fn){pretend_il}, sizeof address);
    return address;
}

#pragma GCC diagnostic pop
/* NOLINTEND(misc-unused-parameters) */

const cl_icd_dispatch pretend_driver = {
    .clCreateProgramWithIL = pretend_il,
    .clCreateProgramWithSource = pretend_source,
    .clCreateProgramWithBinary = pretend_binary,
    .clCreateProgramWithBuiltInKernels = pretend_built_ins,
    .clLinkProgram = pretend_link,
    .clCreateKernel = pretend_kernel,
    .clRetainProgram = pretend_count_program,
    .clReleaseProgram = pretend_count_program,
    .clRetainKernel = pretend_count_kernel,
    .clReleaseKernel = pretend_count_kernel,
    .clGetProgramInfo = pretend_program_info,
    .clGetContextInfo = pretend_context_info,
    .clGetKernelInfo = pretend_kernel_info,
    .clGetDeviceInfo = pretend_device_info,
    .clGetPlatformInfo = pretend_platform_info,
    .clGetExtensionFunctionAddressForPlatform = pretend_address,
};
