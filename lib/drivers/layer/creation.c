/* Creating programs. Each call replaces any record at the new program's address, which may be that
 * of one whose end we did not see, or have yet to count. */
#include "log.h"
#include "plan.h"
#include "programs.h"
#include "scan.h"

#include <alloca.h>
#include <stdlib.h>

static const char khr_name[] = "clCreateProgramWithILKHR";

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
    Driver driver = spvl__driver_of_context(next, context);
    spvl_result *result = spvl__hand_over(&driver, &legal, &legal_length);
    spvl_options_destroy(driver.options);
    cl_program program = create(context, legal, legal_length, errcode_ret);
    keep_module(program, il, length, result);
    spvl_result_destroy(result);
    return program;
}

static cl_program CL_API_CALL create_core(cl_context context, const void *il, size_t length,
                                          cl_int *errcode_ret)
{
    return create_through(next->clCreateProgramWithIL, context, il, length, errcode_ret);
}

/* The list is on the stack, since the call must reach the driver even if the heap is full. */
static cl_platform_id platform_of(cl_context context)
{
    size_t size = 0;
    if (next->clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size) || !size)
        return NULL;
    cl_device_id *devices = alloca(size);
    cl_platform_id platform = NULL;
    if (!next->clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices, NULL))
        next->clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                              NULL);
    return platform;
}

/* Each platform has its own function, so it is looked up for each context. */
static cl_program CL_API_CALL create_khr(cl_context context, const void *il, size_t length,
                                         cl_int *errcode_ret)
{
    cl_platform_id platform = platform_of(context);
    if (!platform)
        return fail_with(CL_INVALID_CONTEXT, errcode_ret);

    clCreateProgramWithILKHR_fn create;
    *(void **)&create = next->clGetExtensionFunctionAddressForPlatform(platform, khr_name);
    return create ? create_through(create, context, il, length, errcode_ret)
                  : fail_with(CL_INVALID_OPERATION, errcode_ret);
}

static cl_program CL_API_CALL create_with_source(cl_context context, cl_uint count,
                                                 const char **strings, const size_t *lengths,
                                                 cl_int *errcode_ret)
{
    cl_program program =
        next->clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
    keep_program(program, FROM_SOURCE, 0);
    return program;
}

/* Some drivers take SPIR-V for a binary. Returns a result for each device, or null. */
static spvl_result **legalize_binaries(cl_context context, cl_uint count, const size_t *lengths,
                                       const unsigned char **binaries, size_t *legal_lengths,
                                       const unsigned char **legal)
{
    spvl_result **results = calloc(count, sizeof(spvl_result *));
    Driver driver = spvl__driver_of_context(next, context);
    for (cl_uint i = 0; results && i < count; i++) {
        const void *bytes = binaries[i];
        legal_lengths[i] = lengths[i];
        if (is_spirv(bytes, lengths[i]))
            results[i] = spvl__hand_over(&driver, &bytes, &legal_lengths[i]);
        legal[i] = bytes;
    }
    spvl_options_destroy(driver.options);
    return results;
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *errcode_ret)
{
    bool has_binaries = count && devices && lengths && binaries && binaries[0];
    size_t *legal_lengths = has_binaries ? calloc(count, sizeof *legal_lengths) : NULL;
    const unsigned char **legal = legal_lengths ? calloc(count, sizeof *legal) : NULL;
    spvl_result **results =
        legal ? legalize_binaries(context, count, lengths, binaries, legal_lengths, legal) : NULL;
    cl_program program =
        next->clCreateProgramWithBinary(context, count, devices, results ? legal_lengths : lengths,
                                        results ? legal : binaries, statuses, errcode_ret);
    if (results && results[0])
        keep_module(program, binaries[0], lengths[0], results[0]);
    else if (program && has_binaries && spvl__is_logging())
        keep_program(program, FROM_BINARY, spvl__content_hash(binaries[0], lengths[0]));
    else
        keep_program(program, FROM_BINARY, 0);

    for (cl_uint i = 0; results && i < count; i++)
        spvl_result_destroy(results[i]);
    free(results);
    free((void *)legal);
    free(legal_lengths);
    return program;
}

static cl_program CL_API_CALL create_with_built_ins(cl_context context, cl_uint count,
                                                    const cl_device_id *devices, const char *names,
                                                    cl_int *errcode_ret)
{
    cl_program program =
        next->clCreateProgramWithBuiltInKernels(context, count, devices, names, errcode_ret);
    forget_program(program);
    if (program)
        log_untouched(program, "built-in", 0, "its kernels are the driver's own");
    return program;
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

void hook_creation(cl_icd_dispatch *hooks)
{
    hooks->clCreateProgramWithIL = create_core;
    hooks->clCreateProgramWithSource = create_with_source;
    hooks->clCreateProgramWithBinary = create_with_binary;
    hooks->clCreateProgramWithBuiltInKernels = create_with_built_ins;
    hooks->clGetExtensionFunctionAddress = get_address;
    hooks->clGetExtensionFunctionAddressForPlatform = get_platform_address;
}
