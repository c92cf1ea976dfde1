#include "launch.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool load_opencl(cl_icd_dispatch *cl)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
#define LOAD(name) (*(void **)&cl->name = dlsym(loader, #name))
    return loader && LOAD(clGetPlatformIDs) && LOAD(clGetPlatformInfo) && LOAD(clGetDeviceIDs) &&
           LOAD(clGetDeviceInfo) && LOAD(clGetExtensionFunctionAddressForPlatform) &&
           LOAD(clCreateContext) && LOAD(clReleaseContext) && LOAD(clCreateCommandQueue) &&
           LOAD(clReleaseCommandQueue) && LOAD(clCreateProgramWithIL) && LOAD(clBuildProgram) &&
           LOAD(clGetProgramBuildInfo) && LOAD(clGetProgramInfo) && LOAD(clReleaseProgram) &&
           LOAD(clCreateKernel) && LOAD(clSetKernelArg) && LOAD(clReleaseKernel) &&
           LOAD(clCreateBuffer) && LOAD(clReleaseMemObject) && LOAD(clEnqueueNDRangeKernel) &&
           LOAD(clEnqueueReadBuffer) && LOAD(clFinish);
#undef LOAD
}

cl_uint list_devices(const cl_icd_dispatch *cl, cl_device_id devices[MAX_DEVICES])
{
    cl_platform_id platforms[MAX_DEVICES];
    cl_uint platform_count = 0, total = 0;
    cl->clGetPlatformIDs(MAX_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MAX_DEVICES && total < MAX_DEVICES; i++) {
        cl_uint count = 0;
        cl->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - total, devices + total,
                           &count);
        total += count;
    }
    return total < MAX_DEVICES ? total : MAX_DEVICES;
}

bool parse_launch(const char *text, Launch *launch)
{
    *launch = (Launch){.words = DEFAULT_BUFFER_WORDS, .build_options = "", .repeats = 1};
    size_t length = strcspn(text, " ");
    if (length >= sizeof launch->fill)
        return false;
    memcpy(launch->fill, text, length);
    char *rest;
    launch->global = strtoul(text + length, &rest, 10);
    launch->local = strtoul(rest, NULL, 10);
    return launch->global && launch->local;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void fill_input(const char *kind, uint32_t *words, size_t count)
{
    bool is_f32 = !strcmp(kind, "f32"), is_f64 = !strcmp(kind, "f64"),
         is_u32 = !strcmp(kind, "u32");
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        uint32_t bits = (uint32_t)(state >> 32);
        float single = 1 + (float)(bits % 256) / 16;
        double wide = single;
        words[i] = is_u32 ? bits % 256 : bits;
        if (is_f32)
            memcpy(&words[i], &single, sizeof single);
        if (is_f64 && i % 2)
            memcpy(&words[i - 1], &wide, sizeof wide);
    }
}

static cl_int run(const cl_icd_dispatch *cl, cl_command_queue queue, cl_kernel kernel,
                  Launch *launch)
{
    cl_int status = CL_SUCCESS;
    for (int i = 0; !status && i < launch->repeats; i++) {
        double start = seconds_now();
        status = cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &launch->global, &launch->local,
                                            0, NULL, NULL);
        if (!status)
            status = cl->clFinish(queue);
        double seconds = seconds_now() - start;
        if (!i || seconds < launch->best_run_seconds)
            launch->best_run_seconds = seconds;
    }
    return status;
}

cl_int launch_program(const cl_icd_dispatch *cl, cl_context context, cl_device_id device,
                      cl_program built, Launch *launch)
{
    cl_int status;
    size_t size = launch->words * sizeof *launch->out;
    cl_mem buffers[2] = {NULL, NULL};
    cl_kernel kernel = cl->clCreateKernel(built, "k", &status);
    cl_command_queue queue = status ? NULL : cl->clCreateCommandQueue(context, device, 0, &status);
    for (cl_uint i = 0; !status && i < 2; i++) {
        if (i == 0)
            memset(launch->out, 0, size);
        else
            fill_input(launch->fill, launch->out, launch->words);
        buffers[i] = cl->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, launch->out, &status);
        if (!status)
            status = cl->clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    }
    /* A kernel with only two parameters refuses both sizes. */
    const uint32_t by_value[] = {11, 22, 33};
    if (!status && cl->clSetKernelArg(kernel, 2, sizeof by_value, by_value))
        cl->clSetKernelArg(kernel, 2, sizeof *by_value, by_value);
    if (!status)
        status = run(cl, queue, kernel, launch);
    if (!status)
        status = cl->clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, size, launch->out, 0, NULL,
                                         NULL);

    for (int i = 0; i < 2 && buffers[i]; i++)
        cl->clReleaseMemObject(buffers[i]);
    if (queue)
        cl->clReleaseCommandQueue(queue);
    if (kernel)
        cl->clReleaseKernel(kernel);
    return status;
}

cl_int launch_module(const cl_icd_dispatch *cl, cl_device_id device, const void *il, size_t size,
                     Launch *launch)
{
    cl_int status;
    cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (status)
        return status;
    double start = seconds_now();
    cl_program program = cl->clCreateProgramWithIL(context, il, size, &status);
    if (!status)
        status = cl->clBuildProgram(program, 1, &device, launch->build_options, NULL, NULL);
    launch->build_seconds = seconds_now() - start;

    char log[1 << 14] = "";
    if (program && (status || launch->repeats > 1)) {
        cl->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        fprintf(stderr, "%s\n", log);
    }
    if (!status && launch->repeats)
        status = launch_program(cl, context, device, program, launch);
    if (program)
        cl->clReleaseProgram(program);
    cl->clReleaseContext(context);
    return status;
}
