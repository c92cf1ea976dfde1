/* An OpenCL layer: with OPENCL_LAYERS set, the loader sends an unmodified program's calls here. */
#include "opencl_context.h"
#include "originals.h"

#include <CL/cl_layer.h>
#include <alloca.h>
#include <stddef.h>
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

/* A new program may have the address of one whose end we did not see, or have yet to count. */
static cl_program without_original(cl_program program)
{
    forget_original(program);
    return program;
}

static cl_program create_through(clCreateProgramWithILKHR_fn create, cl_context context,
                                 const void *il, size_t length, cl_int *errcode_ret)
{
    const void *legal = il;
    size_t legal_length = length;
    spvl_result *result = spvl__hand_over_to_context(next, context, &legal, &legal_length);
    cl_program program = create(context, legal, legal_length, errcode_ret);
    if (program && spvl_result_changed(result))
        keep_original(program, il, length, legal_length);
    else
        forget_original(program);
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
    return without_original(
        next->clCreateProgramWithSource(context, count, strings, lengths, errcode_ret));
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *lengths,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *errcode_ret)
{
    return without_original(next->clCreateProgramWithBinary(context, count, devices, lengths,
                                                            binaries, statuses, errcode_ret));
}

static cl_program CL_API_CALL create_with_built_ins(cl_context context, cl_uint count,
                                                    const cl_device_id *devices, const char *names,
                                                    cl_int *errcode_ret)
{
    return without_original(
        next->clCreateProgramWithBuiltInKernels(context, count, devices, names, errcode_ret));
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint device_count,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint input_count, const cl_program *inputs,
                                           void(CL_CALLBACK *notify)(cl_program, void *),
                                           void *user_data, cl_int *errcode_ret)
{
    return without_original(next->clLinkProgram(context, device_count, devices, options,
                                                input_count, inputs, notify, user_data,
                                                errcode_ret));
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

/* We see no program that a vendor's extension creates, and a linked one only after its callback.
 * Neither has the IL that we gave to an earlier program at its address. Intel's CPU runtime has no
 * answer for a program that only its kernels hold. */
static bool is_current(const Original *original)
{
    size_t size = 0;
    cl_int status = next->clGetProgramInfo(original->program, CL_PROGRAM_IL, 0, NULL, &size);
    return status == CL_SUCCESS ? size == original->legal_size : status == CL_INVALID_PROGRAM;
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name, size_t room,
                                           void *value, size_t *size_ret)
{
    Original *original = name == CL_PROGRAM_IL ? borrow_original(program) : NULL;
    cl_int status = original && is_current(original)
                        ? answer(original->bytes, original->size, room, value, size_ret)
                        : next->clGetProgramInfo(program, name, room, value, size_ret);
    give_back_original(original, false);
    return status;
}

/* A kernel leads back to its program, so each reference to one counts too. Only what the driver
 * accepts is counted. A release finds its original first, since afterwards another thread may get
 * the same address. */

static cl_int CL_API_CALL retain_program(cl_program program)
{
    cl_int status = next->clRetainProgram(program);
    if (status == CL_SUCCESS)
        retain_original(program, 1);
    return status;
}

static cl_int CL_API_CALL release_program(cl_program program)
{
    Original *original = borrow_original(program);
    cl_int status = next->clReleaseProgram(program);
    give_back_original(original, status == CL_SUCCESS);
    return status;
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
    cl_int status = next->clRetainKernel(kernel);
    if (status == CL_SUCCESS)
        retain_original(program_of(kernel), 1);
    return status;
}

static cl_int CL_API_CALL release_kernel(cl_kernel kernel)
{
    Original *original = borrow_original(program_of(kernel));
    cl_int status = next->clReleaseKernel(kernel);
    give_back_original(original, status == CL_SUCCESS);
    return status;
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
        .clCreateProgramWithSource = create_with_source,
        .clCreateProgramWithBinary = create_with_binary,
        .clCreateProgramWithBuiltInKernels = create_with_built_ins,
        .clLinkProgram = link_program,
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
