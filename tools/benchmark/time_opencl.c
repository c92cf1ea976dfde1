/* time-opencl MODULE: a line of JSON with the least time, on the first device, of creating the
 * program directly and through the wrapper, of building it, and of some other calls. */
#include "launch.h"
#include "support.h"

#include <spv_legalize_opencl.h>
#include <unistd.h>

static double least_create(clCreateProgramWithILKHR_fn create, cl_context context, Blob module)
{
    double least = 1;
    for (int i = 0; i < 30; i++) {
        double start = seconds_now();
        cl_program program = create(context, module.bytes, module.size, NULL);
        double seconds = seconds_now() - start;
        least = seconds < least ? seconds : least;
        CHECK(!clReleaseProgram(program));
    }
    return least;
}

static double time_calls(cl_kernel kernel, bool retains)
{
    enum { CALLS = 200000 };
    cl_uint count;
    double start = seconds_now();
    for (int i = 0; i < CALLS; i++) {
        if (retains)
            CHECK(!clRetainKernel(kernel) && !clReleaseKernel(kernel));
        else
            CHECK(!clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    }
    return (seconds_now() - start) / CALLS;
}

int main(int argc, char **argv)
{
    cl_icd_dispatch cl;
    cl_device_id devices[MAX_DEVICES];
    CHECK(argc == 2 && load_opencl(&cl) && list_devices(&cl, devices));
    cl_context context = clCreateContext(NULL, 1, devices, NULL, NULL, NULL);
    Blob module = read_blob(argv[1]);
    printf("{\"create\": %g", least_create(clCreateProgramWithIL, context, module));
    printf(", \"wrapper\": %g", least_create(spvl_clCreateProgramWithIL, context, module));

    cl_program program = clCreateProgramWithIL(context, module.bytes, module.size, NULL);
    double start = seconds_now();
    CHECK(!clBuildProgram(program, 1, devices, "", NULL, NULL));
    printf(", \"build\": %g", seconds_now() - start);

    cl_kernel kernels[256];
    CHECK(!clCreateKernelsInProgram(program, 256, kernels, NULL));
    printf(", \"query\": %g, \"retain\": %g}\n", time_calls(kernels[0], false),
           time_calls(kernels[0], true));
    _exit(fflush(stdout));
}
