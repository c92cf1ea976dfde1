/* A program with a twin hands out the twin's kernels. Each is paired with the same kernel of the
 * driver's own build, which describes it, and which holds the program as the driver would. */
#include "plan.h"
#include "programs.h"

#include <stdlib.h>

typedef struct Pair {
    Record record; /* at the twin's kernel */
    cl_kernel own;
    bool has_uniform_groups;
} Pair;

static void clear_pair(Record *record)
{
    next->clReleaseKernel(((Pair *)record)->own);
}

/* Takes both, and returns the one to hand out. */
static cl_kernel pair_up(cl_kernel own, cl_kernel cured, bool has_uniform_groups)
{
    Pair *pair = cured ? malloc(sizeof *pair) : NULL;
    if (pair && !next->clRetainKernel(own)) {
        *pair = (Pair){
            {.table = KERNELS, .handle = cured, .clear = clear_pair}, own, has_uniform_groups};
        if (keep_record(&pair->record)) {
            next->clReleaseKernel(own);
            return cured;
        }
    } else {
        free(pair);
    }
    if (cured)
        next->clReleaseKernel(cured);
    warn_unprotected("a kernel of its twin could not be made");
    return own;
}

static void cure_kernels(cl_program program, cl_kernel *kernels, cl_uint count)
{
    retain_record(PROGRAMS, program, count);
    Build build = borrow_twin(program);
    for (cl_uint i = 0; build.twin && i < count; i++) {
        Text name = {0};
        READ_INFO(&name, clGetKernelInfo, kernels[i], CL_KERNEL_FUNCTION_NAME);
        kernels[i] = pair_up(kernels[i], next->clCreateKernel(build.twin, text_string(&name), NULL),
                             build.has_uniform_groups);
        text_free(&name);
    }
    clear_build(&build);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name,
                                           cl_int *errcode_ret)
{
    cl_kernel kernel = next->clCreateKernel(program, name, errcode_ret);
    cure_kernels(program, &kernel, kernel != NULL);
    return kernel;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *kernels,
                                         cl_uint *count_ret)
{
    cl_uint own_count, *count = count_ret ? count_ret : &own_count;
    cl_int status = next->clCreateKernelsInProgram(program, room, kernels, count);
    if (status == CL_SUCCESS && kernels)
        cure_kernels(program, kernels, *count);
    return status;
}

static cl_int CL_API_CALL get_kernel_info(cl_kernel kernel, cl_kernel_info name, size_t room,
                                          void *value, size_t *size_ret)
{
    Pair *pair = name != CL_KERNEL_REFERENCE_COUNT ? borrow_record(KERNELS, kernel) : NULL;
    cl_int status = next->clGetKernelInfo(pair ? pair->own : kernel, name, room, value, size_ret);
    give_back_record(pair, false);
    return status;
}

static cl_int CL_API_CALL get_argument_info(cl_kernel kernel, cl_uint index,
                                            cl_kernel_arg_info name, size_t room, void *value,
                                            size_t *size_ret)
{
    Pair *pair = borrow_record(KERNELS, kernel);
    cl_int status =
        next->clGetKernelArgInfo(pair ? pair->own : kernel, index, name, room, value, size_ret);
    give_back_record(pair, false);
    return status;
}

/* A kernel leads back to its program, so each reference to one counts for the program too. */
static cl_program program_of(cl_kernel kernel)
{
    cl_program program = NULL;
    if (kernel && has_records(PROGRAMS))
        get_kernel_info(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    return program;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel source, cl_int *errcode_ret)
{
    cl_kernel kernel = next->clCloneKernel(source, errcode_ret);
    Pair *pair = kernel ? borrow_record(KERNELS, source) : NULL;
    if (pair) {
        /* The other kernel has none of the arguments, so it cannot stand in. */
        cl_kernel cured = kernel, own = next->clCloneKernel(pair->own, errcode_ret);
        if (!own) {
            next->clReleaseKernel(cured);
            kernel = NULL;
        } else if (pair_up(own, cured, pair->has_uniform_groups) == own) {
            next->clReleaseKernel(own);
            kernel = NULL;
        }
        if (!kernel && errcode_ret)
            *errcode_ret = CL_OUT_OF_HOST_MEMORY;
    }
    give_back_record(pair, false);
    retain_record(PROGRAMS, program_of(kernel), 1);
    return kernel;
}

static cl_int CL_API_CALL retain_kernel(cl_kernel kernel)
{
    cl_int status = next->clRetainKernel(kernel);
    if (status == CL_SUCCESS) {
        retain_record(KERNELS, kernel, 1);
        retain_record(PROGRAMS, program_of(kernel), 1);
    }
    return status;
}

static cl_int CL_API_CALL release_kernel(cl_kernel kernel)
{
    Program *program = borrow_record(PROGRAMS, program_of(kernel));
    Pair *pair = borrow_record(KERNELS, kernel);
    cl_int status = next->clReleaseKernel(kernel);
    give_back_record(pair, status == CL_SUCCESS);
    give_back_record(program, status == CL_SUCCESS);
    return status;
}

/* Before OpenCL C 2.0 the local size must divide the global one. SPIR-V has no way to say so. */
static cl_int CL_API_CALL enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                  const size_t *offset, const size_t *global, const size_t *local,
                                  cl_uint event_count, const cl_event *events, cl_event *event_ret)
{
    bool is_uneven = false;
    for (cl_uint i = 0; global && local && dimensions <= 3 && i < dimensions; i++)
        is_uneven |= local[i] && global[i] % local[i];
    Pair *pair = is_uneven ? borrow_record(KERNELS, kernel) : NULL;
    bool is_refused = pair && pair->has_uniform_groups;
    give_back_record(pair, false);
    return is_refused ? CL_INVALID_WORK_GROUP_SIZE
                      : next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                     local, event_count, events, event_ret);
}

void hook_kernels(cl_icd_dispatch *hooks)
{
    hooks->clCreateKernel = create_kernel;
    hooks->clCreateKernelsInProgram = create_kernels;
    hooks->clCloneKernel = clone_kernel;
    hooks->clRetainKernel = retain_kernel;
    hooks->clReleaseKernel = release_kernel;
    hooks->clGetKernelInfo = get_kernel_info;
    hooks->clGetKernelArgInfo = get_argument_info;
    hooks->clEnqueueNDRangeKernel = enqueue;
}
