#include "twin.h"

#include "objects.h"

Text harmless_options(const Plan *plan, const char *options)
{
    bool is_harmless =
        !optimizes_in_builds(plan) || (options && strstr(options, "-cl-opt-disable"));
    Text text = {0};
    text_print(&text, "%s%s", options ? options : "", is_harmless ? "" : UNOPTIMIZED);
    return text;
}

bool is_built_for(cl_program program, cl_device_id device)
{
    cl_build_status status = CL_BUILD_NONE;
    next->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                                NULL);
    return status == CL_BUILD_SUCCESS;
}

/* PoCL forgets a device's build when the program is built for another, and then has no size. */
static bool have_same_size(cl_kernel own, cl_kernel twin, cl_device_id device)
{
    size_t wanted[3], found[3];
    const cl_kernel_work_group_info name = CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
    return next->clGetKernelWorkGroupInfo(own, device, name, sizeof wanted, wanted, NULL) ||
           (!next->clGetKernelWorkGroupInfo(twin, device, name, sizeof found, found, NULL) &&
            !memcmp(wanted, found, sizeof found));
}

static cl_uint argument_count(cl_kernel kernel)
{
    cl_uint count = 0;
    next->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    return count;
}

static bool have_same_kernel(cl_program own, cl_program twin, const char *name, cl_device_id device)
{
    cl_kernel wanted = next->clCreateKernel(own, name, NULL);
    cl_kernel found = next->clCreateKernel(twin, name, NULL);
    bool is_same = wanted && found && argument_count(wanted) == argument_count(found) &&
                   have_same_size(wanted, found, device);
    if (wanted)
        next->clReleaseKernel(wanted);
    if (found)
        next->clReleaseKernel(found);
    return is_same;
}

static size_t kernel_count(cl_program program)
{
    size_t count = 0;
    next->clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    return count;
}

static bool have_same_kernels(cl_program own, cl_program twin, cl_device_id device)
{
    Text names = {0};
    if (kernel_count(own))
        READ_INFO(&names, clGetProgramInfo, own, CL_PROGRAM_KERNEL_NAMES);
    bool are_same = !names.has_failed && kernel_count(own) == kernel_count(twin);
    for (char *rest = names.data, *name; are_same && (name = strsep(&rest, ";"));)
        are_same = have_same_kernel(own, twin, name, device);
    text_free(&names);
    return are_same;
}

/* An older driver may not even have the function. */
static bool takes_spirv(cl_device_id device)
{
    Text versions = {0};
    READ_INFO(&versions, clGetDeviceInfo, device, CL_DEVICE_IL_VERSION);
    bool takes_it = strstr(text_string(&versions), "SPIR-V");
    text_free(&versions);
    return takes_it;
}

static const char *build_twin(Plan *plan, cl_program own, const Text *devices, const char *options,
                              cl_program *twin)
{
    const cl_device_id *list = HANDLES(cl_device_id, devices);
    if (devices->has_failed || !list)
        return "the driver did not say which devices it was built for";
    if (!takes_spirv(*list))
        return "the driver takes no SPIR-V";
    *twin = next->clCreateProgramWithIL(plan->context, spvl_result_bytes(plan->result),
                                        spvl_result_size(plan->result), NULL);
    if (!*twin || next->clBuildProgram(*twin, HANDLE_COUNT(devices), list, options, NULL, NULL))
        return "its twin did not build";
    return have_same_kernels(own, *twin, *list) ? NULL : "its twin has another interface";
}

/* The twin is built in one step, so all parts must want the same of the driver. */
static const Object *common_object(const Text *objects)
{
    const Object *first = HANDLES(Object *, objects)[0];
    for (cl_uint i = 1; i < HANDLE_COUNT(objects); i++) {
        const BuildOptions *options = &HANDLES(Object *, objects)[i]->options;
        if (strcmp(text_string(&options->for_driver), text_string(&first->options.for_driver)) != 0)
            return NULL;
    }
    return first;
}

void make_twin(Plan *plan, cl_program own, const Text *objects, Build *build)
{
    Text devices = {0};
    for (cl_uint i = 0; i < HANDLE_COUNT(&plan->devices); i++) {
        cl_device_id device = HANDLES(cl_device_id, &plan->devices)[i];
        if (is_built_for(own, device))
            text_add(&devices, &device, sizeof(cl_device_id));
    }
    const Object *object = common_object(objects);
    cl_program twin = NULL;
    plan->problem =
        object ? build_twin(plan, own, &devices, text_string(&object->options.for_driver), &twin)
               : "its parts were compiled with different options";
    if (object && !plan->problem) {
        build->twin = twin;
        build->is_unoptimized = optimizes_in_builds(plan);
        build->has_uniform_groups =
            object->dialect.version < 200 || object->options.wants_uniform_groups;
    } else if (twin) {
        next->clReleaseProgram(twin);
    }
    text_free(&devices);
}
