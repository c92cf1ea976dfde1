/* opencl-client SCENARIO MODULE 'FILL GLOBAL LOCAL' [LIBRARY-MODULE]
 *
 * A program linked to the OpenCL loader. It writes the kernel's output buffer. Only the "wrapper"
 * and "errors" scenarios call spv-legalize; the others are for the layer. */
#include "launch.h"
#include "support.h"

#include <malloc.h>
#include <pthread.h>
#include <spv_legalize_opencl.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch cl;
static cl_device_id device;
static cl_platform_id platform;
static cl_context context;
static Blob module, library;

static cl_program create(Blob il)
{
    cl_int status;
    cl_program program = cl.clCreateProgramWithIL(context, il.bytes, il.size, &status);
    CHECK(status == CL_SUCCESS);
    return program;
}

static cl_program built(cl_program program)
{
    CHECK(!clBuildProgram(program, 1, &device, "", NULL, NULL));
    return program;
}

static void check_il(cl_program program)
{
    size_t size = 0;
    unsigned char *il = malloc(module.size);
    CHECK(!clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &size) && size == module.size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_IL, size - 1, il, NULL) == CL_INVALID_VALUE);
    CHECK(!clGetProgramInfo(program, CL_PROGRAM_IL, size, il, NULL) &&
          !memcmp(il, module.bytes, size));
    free(il);
}

/* The original is still there when only a kernel holds the program. */
static cl_program through_kernel(void)
{
    cl_program program = built(create(module));
    check_il(program);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    CHECK(kernel && !clReleaseProgram(program));
    CHECK(!clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
    check_il(program);
    CHECK(!clReleaseKernel(kernel));

    program = built(create(module));
    CHECK(!clRetainProgram(program) && !clReleaseProgram(program));
    check_il(program);
    return program;
}

static cl_program linked(void)
{
    cl_program parts[] = {create(module), create(library)};
    for (int i = 0; i < 2; i++)
        CHECK(!clCompileProgram(parts[i], 1, &device, "", 0, NULL, NULL, NULL, NULL));
    cl_program program = clLinkProgram(context, 1, &device, "", 2, parts, NULL, NULL, NULL);
    CHECK(program);
    return program;
}

static cl_program specialized(void)
{
    cl_program program = create(module);
    CHECK(!clSetProgramSpecializationConstant(program, 7, sizeof(float), &(float){-1}));
    return built(program);
}

static void *churn(void *unused)
{
    for (int i = 0; i < 50; i++) {
        cl_program program = create(module);
        check_il(program);
        CHECK(!clReleaseProgram(program));
    }
    return unused;
}

static void churn_in_threads(void)
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        CHECK(!pthread_create(&threads[i], NULL, churn, NULL));
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
}

/* One kept copy for each program would be 50 times the module. */
static void check_no_leak(void)
{
    churn(NULL);
    size_t before = mallinfo2().uordblks;
    churn(NULL);
    CHECK(mallinfo2().uordblks < before + 10 * module.size);
}

static void check_same_errors(void)
{
    const struct {
        cl_context context;
        const void *il;
        size_t size;
    } calls[] = {{NULL, module.bytes, module.size},
                 {context, NULL, 8},
                 {context, module.bytes, 0},
                 {context, "not SPIR-V at all!!", 20}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        cl_int ours = 1, theirs = 2;
        cl_program program =
            spvl_clCreateProgramWithIL(calls[i].context, calls[i].il, calls[i].size, &ours);
        CHECK(!program ==
              !clCreateProgramWithIL(calls[i].context, calls[i].il, calls[i].size, &theirs));
        CHECK(ours == theirs);
    }
}

static cl_program run_scenario(const char *scenario)
{
    if (!strcmp(scenario, "il"))
        return through_kernel();
    if (!strcmp(scenario, "link"))
        return linked();
    if (!strcmp(scenario, "specialize"))
        return specialized();

    if (!strcmp(scenario, "khr"))
        *(void **)&cl.clCreateProgramWithIL =
            clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
    else if (!strcmp(scenario, "wrapper") || !strcmp(scenario, "errors"))
        cl.clCreateProgramWithIL = spvl_clCreateProgramWithIL;
    CHECK(cl.clCreateProgramWithIL);
    if (!strcmp(scenario, "errors"))
        check_same_errors();
    else if (!strcmp(scenario, "threads"))
        churn_in_threads();
    else if (!strcmp(scenario, "leak"))
        check_no_leak();
    return built(create(module));
}

int main(int argc, char **argv)
{
    static uint32_t out[DEFAULT_BUFFER_WORDS];
    Launch launch;
    CHECK(argc > 3 && parse_launch(argv[3], &launch) && load_opencl(&cl));
    module = read_blob(argv[2]);
    if (argc > 4)
        library = read_blob(argv[4]);
    cl.clCreateProgramWithIL = clCreateProgramWithIL;
    CHECK(!clGetPlatformIDs(1, &platform, NULL) &&
          !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

    launch.out = out;
    CHECK(!launch_program(&cl, context, device, run_scenario(argv[1]), &launch));
    CHECK(fwrite(out, sizeof out, 1, stdout) == 1 && !fflush(stdout));
    _exit(0);
}
