/* An OpenCL layer: with OPENCL_LAYERS set, the loader sends an unmodified program's calls here. */
#include "opencl_context.h"
#include "originals.h"

#include <CL/cl_layer.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *next;
static const char khr_name[] = "clCreateProgramWithILKHR";

/* ---- Creating programs ---- */

static cl_program fail_with(cl_int code, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = code;
    return NULL;
}

static cl_program create_through(clCreateProgramWithILKHR_fn create, cl_context context,
                                 const void *il, size_t length, cl_int *errcode_ret)
{
    const void *legal = il;
    size_t legal_length = length;
    spvl_result *result = spvl__hand_over_to_context(next, context, &legal, &legal_length);
    cl_program program = create(context, legal, legal_length, errcode_ret);
    if (program && spvl_result_changed(result) && !keep_original(program, il, length)) {
        next->clReleaseProgram(program);
        program = fail_with(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    }
    spvl_result_destroy(result);
    return program;
}

static cl_program CL_API_CALL create_core(cl_context context, const void *il, size_t length,
                                          cl_int *errcode_ret)
{
    return create_through(next->clCreateProgramWithIL, context, il, length, errcode_ret);
}

/* Each platform has its own function, so it is looked up for each context. */
static cl_program CL_API_CALL create_khr(cl_context context, const void *il, size_t length,
                                         cl_int *errcode_ret)
{
    size_t count;
    cl_device_id *devices = spvl__context_devices(next, context, &count);
    cl_platform_id platform = NULL;
    if (count)
        next->clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                              NULL);
    free(devices);
    if (!platform)
        return fail_with(CL_INVALID_CONTEXT, errcode_ret);

    clCreateProgramWithILKHR_fn create;
    *(void **)&create = next->clGetExtensionFunctionAddressForPlatform(platform, khr_name);
    return create ? create_through(create, context, il, length, errcode_ret)
                  : fail_with(CL_INVALID_OPERATION, errcode_ret);
}

static void *intercept(const char *name, void *address)
{
    clCreateProgramWithILKHR_fn ours = create_khr;
    if (address && !strcmp(name, khr_name))
        memcpy(&address, &ours, sizeof address);
    return address;
}

static void *CL_API_CALL get_address(const char *name)
{
    return intercept(name, next->clGetExtensionFunctionAddress(name));
}

static void *CL_API_CALL get_platform_address(cl_platform_id platform, const char *name)
{
    return intercept(name, next->clGetExtensionFunctionAddressForPlatform(platform, name));
}

/* ---- CL_PROGRAM_IL ---- */

static cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *size_ret)
{
    if (value && room < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, size);
    if (size_ret)
        *size_ret = size;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name, size_t room,
                                           void *value, size_t *size_ret)
{
    const Original *original = name == CL_PROGRAM_IL ? find_original(program) : NULL;
    return original ? answer(original->bytes, original->size, room, value, size_ret)
                    : next->clGetProgramInfo(program, name, room, value, size_ret);
}

/* A kernel leads back to its program, so each reference to one counts too. A release is counted
 * before the driver sees it, since afterwards another thread may get the same address. */

static cl_int CL_API_CALL retain_program(cl_program program)
{
    retain_original(program, 1);
    return next->clRetainProgram(program);
}

static cl_int CL_API_CALL release_program(cl_program program)
{
    release_original(program);
    return next->clReleaseProgram(program);
}

static cl_program program_of(cl_kernel kernel)
{
    cl_program program = NULL;
    if (kernel && has_originals())
        next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    return program;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name,
                                           cl_int *errcode_ret)
{
    cl_kernel kernel = next->clCreateKernel(program, name, errcode_ret);
    retain_original(program, kernel != NULL);
    return kernel;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *kernels,
                                         cl_uint *count_ret)
{
    cl_uint own_count, *count = count_ret ? count_ret : &own_count;
    cl_int status = next->clCreateKernelsInProgram(program, room, kernels, count);
    if (status == CL_SUCCESS && kernels)
        retain_original(program, *count);
    return status;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel source, cl_int *errcode_ret)
{
    cl_kernel kernel = next->clCloneKernel(source, errcode_ret);
    retain_original(program_of(kernel), 1);
    return kernel;
}

static cl_int CL_API_CALL retain_kernel(cl_kernel kernel)
{
    retain_original(program_of(kernel), 1);
    return next->clRetainKernel(kernel);
}

static cl_int CL_API_CALL release_kernel(cl_kernel kernel)
{
    release_original(program_of(kernel));
    return next->clReleaseKernel(kernel);
}

/* ---- What the loader calls. Newer ones look for the last two, which older headers lack. ---- */

SPVL_API cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries,
                                                      const cl_icd_dispatch *target,
                                                      cl_uint *entries_ret,
                                                      const cl_icd_dispatch **dispatch_ret,
                                                      const cl_properties *properties);
SPVL_API cl_int CL_API_CALL clDeinitLayer(void);

SPVL_API cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "spv-legalize " SPVL_VERSION;
    if (param_name == CL_LAYER_API_VERSION)
        return answer(&version, sizeof version, param_value_size, param_value,
                      param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return answer(name, sizeof name, param_value_size, param_value, param_value_size_ret);
    return CL_INVALID_VALUE;
}

SPVL_API cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    /* The loader fills each gap from the next table, so other calls never pass through here. */
    static const cl_icd_dispatch hooks = {
        .clCreateProgramWithIL = create_core,
        .clGetExtensionFunctionAddress = get_address,
        .clGetExtensionFunctionAddressForPlatform = get_platform_address,
        .clGetProgramInfo = get_program_info,
        .clRetainProgram = retain_program,
        .clReleaseProgram = release_program,
        .clCreateKernel = create_kernel,
        .clCreateKernelsInProgram = create_kernels,
        .clCloneKernel = clone_kernel,
        .clRetainKernel = retain_kernel,
        .clReleaseKernel = release_kernel,
    };
    const cl_uint needed = offsetof(cl_icd_dispatch, clCreateProgramWithIL) / sizeof(void *) + 1;
    if (num_entries < needed || !target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    next = target_dispatch;
    *num_entries_ret = sizeof hooks / sizeof(void *);
    *layer_dispatch_ret = &hooks;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *target,
                                             cl_uint *entries_ret,
                                             const cl_icd_dispatch **dispatch_ret,
                                             const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(entries, target, entries_ret, dispatch_ret);
}

cl_int CL_API_CALL clDeinitLayer(void)
{
    drop_originals();
    return CL_SUCCESS;
}
