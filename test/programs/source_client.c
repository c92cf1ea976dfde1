/* source-client SCENARIO OPTIONS SOURCE [LIBRARY HEADER]
 *
 * Builds OpenCL C for all devices of the first platform, and prints each answer that the driver
 * gives about it. Under the layer, all lines must be the same but those that start with "result",
 * which hold what kernel `k` wrote. LIBRARY is a second source, and both may include "sub/h.h". */
#include "launch.h"
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))

/* Bytes that are not text come out as numbers. */
#define SHOW_INFO(call, ...)                                                         \
    do {                                                                             \
        unsigned char value[8192];                                                   \
        size_t size = 0;                                                             \
        cl_int result = call(__VA_ARGS__, sizeof value, value, &size);               \
        printf("%s(%s) = %d:", #call, #__VA_ARGS__, result);                         \
        for (size_t at = 0; !result && at < size; at++)                              \
            printf(value[at] >= ' ' && value[at] <= '~' ? "%c" : "<%d>", value[at]); \
        putchar('\n');                                                               \
    } while (0)

static cl_icd_dispatch cl;
static cl_context context;
static cl_device_id devices[MAX_DEVICES];
static cl_uint device_count;
static const char *options;
static char **paths;

static cl_program create(const char *path)
{
    Blob source = read_blob(path);
    cl_program program = clCreateProgramWithSource(
        context, 1, &(const char *){(char *)source.bytes}, &source.size, NULL);
    CHECK(program);
    free(source.bytes);
    return program;
}

static void show_result(cl_program program, cl_device_id device)
{
    uint32_t out[64];
    Launch launch;
    CHECK(parse_launch("bits 64 16", &launch));
    launch.out = out;
    launch.words = 64;
    CHECK(!launch_program(&cl, context, device, program, &launch));
    flockfile(stdout);
    printf("result");
    for (int i = 0; i < 64; i++)
        printf(" %x", out[i]);
    putchar('\n');
    funlockfile(stdout);
}

static void show_kernel(cl_kernel kernel, cl_program program)
{
    cl_program owner = NULL;
    cl_uint count = 0;
    SHOW(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &owner, NULL));
    SHOW(owner == program);
    SHOW_INFO(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    SHOW_INFO(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES);
    SHOW_INFO(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT);
    SHOW_INFO(clGetKernelWorkGroupInfo, kernel, devices[0], CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    CHECK(!clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    for (cl_uint i = 0; i <= count; i++) {
        for (cl_uint name = CL_KERNEL_ARG_ADDRESS_QUALIFIER; name <= CL_KERNEL_ARG_NAME; name++)
            SHOW_INFO(clGetKernelArgInfo, kernel, i, name);
    }
}

static void show_program(cl_program program)
{
    SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_IL);
    SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
    SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
    SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
    for (cl_uint i = 0; i < device_count; i++) {
        SHOW_INFO(clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BUILD_STATUS);
        SHOW_INFO(clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BUILD_OPTIONS);
        SHOW_INFO(clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BINARY_TYPE);
    }
    SHOW_INFO(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_LOG);
}

static atomic_int notifications;

static void CL_CALLBACK notify(cl_program program, void *user_data)
{
    *(cl_program *)user_data = program;
    notifications++;
}

static void await_notification(int count)
{
    for (int i = 0; i < 6000 && notifications < count; i++)
        usleep(10000);
    CHECK(notifications == count);
}

static cl_program reloaded(cl_program program)
{
    size_t sizes[MAX_DEVICES];
    unsigned char *binaries[MAX_DEVICES];
    CHECK(!clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    for (cl_uint i = 0; i < device_count; i++)
        binaries[i] = malloc(sizes[i]);
    CHECK(!clGetProgramInfo(program, CL_PROGRAM_BINARIES, device_count * sizeof *binaries, binaries,
                            NULL));
    program = clCreateProgramWithBinary(context, device_count, devices, sizes,
                                        (const unsigned char **)binaries, NULL, NULL);
    CHECK(program && !clBuildProgram(program, 0, NULL, "", NULL, NULL));
    for (cl_uint i = 0; i < device_count; i++)
        free(binaries[i]);
    return program;
}

static void show_uneven_launch(cl_kernel kernel)
{
    cl_command_queue queue = clCreateCommandQueue(context, devices[0], 0, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, 4096, NULL, NULL);
    for (cl_uint i = 0; i < 2; i++)
        CHECK(!clSetKernelArg(kernel, i, sizeof(cl_mem), &buffer));
    SHOW(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){20}, &(size_t){16}, 0, NULL,
                                NULL));
    CHECK(!clFinish(queue) && !clReleaseCommandQueue(queue));
}

/* Ends with only kernels holding the program. */
static void show_all(cl_program program)
{
    cl_kernel all[8], kernel = clCreateKernel(program, "k", NULL);
    cl_uint count = 0;
    cl_int status;
    CHECK(kernel && !clCreateKernelsInProgram(program, 8, all, &count));
    show_program(program);
    for (cl_uint i = 0; i < device_count; i++)
        show_result(program, devices[i]);
    show_result(reloaded(program), devices[0]);
    SHOW(!clCreateKernel(program, "absent", &status) * status);
    SHOW(clCreateKernelsInProgram(program, count - 1, all, NULL));
    for (cl_uint i = 0; i < count; i++) {
        show_kernel(all[i], program);
        CHECK(!clReleaseKernel(all[i]));
    }

    cl_kernel clone = clCloneKernel(kernel, NULL);
    CHECK(clone && !clRetainKernel(clone) && !clReleaseProgram(program));
    show_uneven_launch(kernel);
    CHECK(!clReleaseKernel(kernel));
    show_kernel(clone, program);
    CHECK(!clReleaseKernel(clone) && !clReleaseKernel(clone));
}

static void run(void)
{
    cl_program program = create(paths[0]);
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    SHOW(status);
    if (status)
        SHOW_INFO(clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_LOG);
    else
        show_result(program, devices[0]);
}

static void build(void)
{
    cl_program program = create(paths[0]), notified = NULL;
    SHOW(clBuildProgram(program, 0, NULL, options, NULL, &notified));
    SHOW(clBuildProgram(program, 1, NULL, options, NULL, NULL));
    SHOW(clBuildProgram(program, 0, NULL, options, notify, &notified));
    await_notification(1);
    SHOW(notified == program);
    show_all(program);
}

/* The source has no bug with -DPLAIN, and does not compile with -DBROKEN. */
static void rebuild(void)
{
    cl_program program = create(paths[0]);
    cl_int status;
    SHOW(clBuildProgram(program, 0, NULL, "-DPLAIN", NULL, NULL));
    SHOW(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    SHOW(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    SHOW(clBuildProgram(program, 0, NULL, "-DPLAIN", NULL, NULL));
    CHECK(!clReleaseKernel(kernel));
    show_result(program, devices[0]);

    program = create(paths[0]);
    SHOW(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    SHOW(clBuildProgram(program, 0, NULL, "-DPLAIN", NULL, NULL));
    show_program(program);
    show_result(program, devices[0]);

    program = create(paths[0]);
    SHOW(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    SHOW(clBuildProgram(program, 0, NULL, "-DBROKEN", NULL, NULL));
    SHOW(!clCreateKernel(program, "k", &status) * status);
}

static void build_each_device(void)
{
    cl_program program = create(paths[0]);
    CHECK(device_count > 1);
    for (cl_uint i = 0; i < device_count; i++) {
        SHOW(clBuildProgram(program, 1, &devices[i], options, NULL, NULL));
        SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
    }
    show_result(program, devices[device_count - 1]);
}

static void compile_and_link(void)
{
    cl_program parts[] = {create(paths[0]), create(paths[1])}, header = create(paths[2]);
    for (int i = 0; i < 2; i++)
        SHOW(clCompileProgram(parts[i], 0, NULL, options, 1, &header, &(const char *){"sub/h.h"},
                              NULL, NULL));
    cl_int status;
    cl_program library =
        clLinkProgram(context, 0, NULL, "-create-library", 1, &parts[1], NULL, NULL, NULL);
    CHECK(library && !clReleaseProgram(header) && !clReleaseProgram(parts[1]));
    parts[1] = library;

    cl_program notified = NULL;
    cl_program program = clLinkProgram(context, 0, NULL, "", 2, parts, notify, &notified, &status);
    await_notification(1);
    SHOW(status);
    SHOW(notified == program);
    CHECK(!clReleaseProgram(parts[0]) && !clReleaseProgram(parts[1]));
    show_all(program);
}

static void *build_and_share(void *shared)
{
    cl_program program = create(paths[0]);
    CHECK(!clBuildProgram(program, 0, NULL, options, NULL, NULL));
    show_result(program, devices[0]);
    CHECK(!clReleaseProgram(program));
    for (int i = 0; i < 200; i++) {
        cl_kernel kernel = clCreateKernel(shared, "k", NULL);
        CHECK(!clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
        CHECK(program == shared && !clReleaseKernel(kernel));
    }
    return NULL;
}

static void build_in_threads(void)
{
    pthread_t threads[4];
    cl_program shared = create(paths[0]);
    CHECK(!clBuildProgram(shared, 0, NULL, options, NULL, NULL));
    for (int i = 0; i < 4; i++)
        CHECK(!pthread_create(&threads[i], NULL, build_and_share, shared));
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    SHOW_INFO(clGetProgramInfo, shared, CL_PROGRAM_REFERENCE_COUNT);
}

/* Each program holds its context, so the count shows a twin that is left behind. */
static void release_all(void)
{
    cl_program program = create(paths[0]);
    CHECK(!clBuildProgram(program, 0, NULL, options, NULL, NULL));
    CHECK(!clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL), clone = clCloneKernel(kernel, NULL);
    CHECK(!clRetainProgram(program) && !clReleaseProgram(program) && !clReleaseProgram(program));
    CHECK(!clRetainKernel(kernel) && !clReleaseKernel(kernel) && !clReleaseKernel(kernel));
    CHECK(!clReleaseKernel(clone));
    SHOW_INFO(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
}

static void module_as_binary(void)
{
    Blob module = read_blob(paths[0]);
    cl_program program = clCreateProgramWithBinary(
        context, 1, devices, &module.size, &(const unsigned char *){module.bytes}, NULL, NULL);
    CHECK(program);
    SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_IL);
}

static void show_version(void)
{
    SHOW_INFO(clGetDeviceInfo, devices[0], CL_DRIVER_VERSION);
    SHOW(clGetDeviceInfo(devices[0], CL_DRIVER_VERSION, 32, (char[32]){0}, NULL));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"run", run},
        {"build", build},
        {"rebuild", rebuild},
        {"devices", build_each_device},
        {"link", compile_and_link},
        {"threads", build_in_threads},
        {"release", release_all},
        {"binary", module_as_binary},
        {"version", show_version},
    };
    CHECK(argc > 3 && load_opencl(&cl) && (device_count = list_devices(&cl, devices)));
    context = clCreateContext(NULL, device_count, devices, NULL, NULL, NULL);
    options = argv[2];
    paths = argv + 3;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (!strcmp(argv[1], scenarios[i].name)) {
            scenarios[i].run();
            CHECK(!fflush(stdout));
            _exit(0); /* drivers take long to shut down */
        }
    }
    return 2;
}
