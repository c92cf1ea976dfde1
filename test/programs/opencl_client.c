/* opencl-client SCENARIO MODULE 'FILL GLOBAL LOCAL' [LIBRARY-MODULE]
 *
 * A program linked to the OpenCL loader. It writes the kernel's output buffer. Only the "wrapper"
 * and "errors" scenarios call spv-legalize; the others are for the layer.
 *
 * opencl-client pretend-SCENARIO MODULE LAYER
 *
 * Puts the layer on a pretend driver, for what no real one does on demand. */
#include "launch.h"
#include "pretend_driver.h"
#include "support.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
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

static void check_il_is(cl_program program, Blob expected)
{
    size_t size = 0;
    unsigned char *il = malloc(expected.size);
    CHECK(!cl.clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &size) && size == expected.size);
    CHECK(cl.clGetProgramInfo(program, CL_PROGRAM_IL, size - 1, il, NULL) == CL_INVALID_VALUE);
    CHECK(!cl.clGetProgramInfo(program, CL_PROGRAM_IL, size, il, NULL) &&
          !memcmp(il, expected.bytes, size));
    free(il);
}

static void check_il(cl_program program)
{
    check_il_is(program, module);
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

/* Intel's CPU runtime refuses to retain a program that only a kernel holds, and PoCL agrees to. */
static cl_program after_late_retains(void)
{
    for (int i = 0; i < 3; i++) {
        cl_program program = built(create(module));
        cl_kernel kernel = clCreateKernel(program, "k", NULL);
        CHECK(kernel && !clReleaseProgram(program));
        CHECK(!clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
        bool is_retained = !clRetainProgram(program);
        CHECK(!clReleaseKernel(kernel));
        if (is_retained) {
            check_il(program);
            CHECK(!clReleaseProgram(program));
        }
    }
    return built(create(module));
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
    if (!strcmp(scenario, "retain"))
        return after_late_retains();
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

/* ---- A heap that can run out ---- */

static _Thread_local long allocations_left = -1; /* negative for no limit */
static _Thread_local bool has_run_out;

static bool may_allocate(void)
{
    has_run_out |= !allocations_left;
    return allocations_left < 0 || (allocations_left && allocations_left--);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-*): glibc's names */
void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
    return may_allocate() ? __libc_malloc(size) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-*) */

/* ---- Scenarios for the pretend driver, which never tells the layer that a program is gone ---- */

/* Fills `cl` as a loader would. */
static void load_layer(const char *path)
{
    void *layer = dlopen(path, RTLD_NOW);
    pfn_clInitLayer init = NULL;
    const cl_icd_dispatch *hooks;
    cl_uint count;
    CHECK(layer && (*(void **)&init = dlsym(layer, "clInitLayer")));
    CHECK(!init(sizeof cl / sizeof(void *), &pretend_driver, &count, &hooks));
    cl = pretend_driver;
    for (size_t at = 0; at < count * sizeof(void *); at += sizeof(void *)) {
        void *hook;
        memcpy(&hook, (const char *)hooks + at, sizeof hook);
        if (hook)
            memcpy((char *)&cl + at, &hook, sizeof hook);
    }
}

static void check_has_no_original(void)
{
    CHECK(pretend.il_size != module.size || memcmp(pretend.il, module.bytes, module.size) != 0);
    check_il_is(THE(cl_program), (Blob){pretend.il, pretend.il_size});
}

static void refused_retains(void)
{
    cl_program program = create(module);
    cl_kernel kernel = cl.clCreateKernel(program, "k", NULL);
    pretend.count_status = CL_OUT_OF_RESOURCES;
    CHECK(cl.clRetainProgram(program) == CL_OUT_OF_RESOURCES);
    CHECK(cl.clRetainKernel(kernel) == CL_OUT_OF_RESOURCES);
    pretend.count_status = CL_SUCCESS;
    CHECK(!cl.clReleaseProgram(program) && !cl.clReleaseKernel(kernel));
    check_has_no_original();
}

static void refused_releases(void)
{
    cl_program program = create(module);
    cl_kernel kernel = cl.clCreateKernel(program, "k", NULL);
    CHECK(!cl.clReleaseProgram(program));
    pretend.count_status = CL_OUT_OF_RESOURCES;
    CHECK(cl.clReleaseProgram(program) == CL_OUT_OF_RESOURCES);
    CHECK(cl.clReleaseKernel(kernel) == CL_OUT_OF_RESOURCES);
    check_il(program);
}

static void reused_address(void)
{
    create(module);
    cl.clCreateProgramWithSource(context, 0, NULL, NULL, NULL);
    check_has_no_original();
    create(module);
    cl.clCreateProgramWithBinary(context, 0, NULL, NULL, NULL, NULL, NULL);
    check_has_no_original();
    create(module);
    cl.clCreateProgramWithBuiltInKernels(context, 0, NULL, "", NULL);
    check_has_no_original();
    create(module);
    cl.clLinkProgram(context, 0, NULL, "", 0, NULL, NULL, NULL, NULL);
    check_has_no_original();

    /* A module that needs no change, and then one that does, with another generator's number. */
    create(module);
    Blob legal = {malloc(pretend.il_size), pretend.il_size};
    memcpy(legal.bytes, pretend.il, legal.size);
    check_il_is(create(legal), legal);
    free(legal.bytes);
    create(module);
    module.bytes[8]++;
    check_il(create(module));
}

static void module_as_binary(void)
{
    cl_int status;
    check_il(cl.clCreateProgramWithBinary(context, 1, &device, &module.size,
                                          &(const unsigned char *){module.bytes}, NULL, &status));
    CHECK(pretend.il_size > module.size);
}

/* As after a vendor's extension made a program with no IL. */
static void unseen_creation(void)
{
    cl_program program = create(module);
    size_t size = 1;
    pretend.il_size = 0;
    CHECK(!cl.clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &size) && !size);
}

static void create_another(void)
{
    module.bytes[8]++;
    create(module);
}

static void creation_during_release(void)
{
    cl_program program = create(module);
    pretend.during_release = create_another;
    CHECK(!cl.clReleaseProgram(program));
    check_il(program);

    cl_kernel kernel = cl.clCreateKernel(program, "k", NULL);
    CHECK(!cl.clReleaseProgram(program));
    pretend.during_release = create_another;
    CHECK(!cl.clReleaseKernel(kernel));
    check_il(program);
    CHECK(!cl.clReleaseProgram(program));
    check_has_no_original();
}

/* The heap runs out at each allocation in turn, with another module's program at the address. */
static void full_heap(void)
{
    long limit = 0;
    do {
        create_another();
        module.bytes[8]++;
        has_run_out = false;
        allocations_left = limit++;
        cl_program program = create(module);
        allocations_left = -1;

        static unsigned char il[sizeof pretend.il];
        size_t size;
        CHECK(!cl.clGetProgramInfo(program, CL_PROGRAM_IL, sizeof il, il, &size));
        CHECK((size == module.size && !memcmp(il, module.bytes, size)) ||
              (has_run_out && size == pretend.il_size && !memcmp(il, pretend.il, size)));
        CHECK(!cl.clReleaseProgram(program));
    } while (has_run_out);
    CHECK(limit > 3);
}

static void full_heap_khr(void)
{
    *(void **)&cl.clCreateProgramWithIL =
        cl.clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
    full_heap();
}

static bool run_pretend_scenario(const char *name, const char *layer)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"pretend-refused_retains", refused_retains},
        {"pretend-refused_releases", refused_releases},
        {"pretend-reused_address", reused_address},
        {"pretend-module_as_binary", module_as_binary},
        {"pretend-unseen_creation", unseen_creation},
        {"pretend-creation_during_release", creation_during_release},
        {"pretend-full_heap", full_heap},
        {"pretend-full_heap_khr", full_heap_khr},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (!strcmp(name, scenarios[i].name)) {
            load_layer(layer);
            scenarios[i].run();
            return true;
        }
    }
    return false;
}

int main(int argc, char **argv)
{
    static uint32_t out[DEFAULT_BUFFER_WORDS];
    Launch launch;
    CHECK(argc > 3);
    module = read_blob(argv[2]);
    if (run_pretend_scenario(argv[1], argv[3]))
        return 0;

    CHECK(parse_launch(argv[3], &launch) && load_opencl(&cl));
    if (argc > 4)
        library = read_blob(argv[4]);
    cl.clCreateProgramWithIL = clCreateProgramWithIL;
    cl.clGetProgramInfo = clGetProgramInfo;
    CHECK(!clGetPlatformIDs(1, &platform, NULL) &&
          !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

    launch.out = out;
    CHECK(!launch_program(&cl, context, device, run_scenario(argv[1]), &launch));
    CHECK(fwrite(out, sizeof out, 1, stdout) == 1 && !fflush(stdout));
    _exit(0);
}
