/* run-kernel MODULE 'FILL GLOBAL LOCAL' [BUILD-OPTIONS [WORDS REPEATS]]
 *
 * Runs a module on the first device and writes its output buffer to standard output. It knows
 * nothing of spv-legalize, and reaches OpenCL through dlopen, as Julia does. With 0 repeats it only
 * builds. Exits 3 if the driver refuses. A MODULE with no zero byte is OpenCL C.
 *
 * run-kernel --serve
 *
 * Runs one module after another. Each request is a line 'FILL GLOBAL LOCAL' for the file k.spv, and
 * each reply is OpenCL's status as one word, then the output buffer. */
#include "launch.h"
#include "support.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch loader;

static cl_program CL_API_CALL create_from_either(cl_context context, const void *bytes, size_t size,
                                                 cl_int *status)
{
    if (!size || memchr(bytes, 0, size))
        return loader.clCreateProgramWithIL(context, bytes, size, status);
    *(void **)&loader.clCreateProgramWithSource =
        dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clCreateProgramWithSource");
    return loader.clCreateProgramWithSource(context, 1, &(const char *){bytes}, &size, status);
}

static void serve(const cl_icd_dispatch *cl, cl_device_id device)
{
    /* Drivers print to standard output too. */
    FILE *replies = fdopen(dup(STDOUT_FILENO), "wb");
    CHECK(replies && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0);
    /* PoCL keeps its parsed kernel library, most of the cost of a build, while a context lives. */
    CHECK(cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL));

    static uint32_t reply[1 + DEFAULT_BUFFER_WORDS];
    char request[64];
    while (fgets(request, sizeof request, stdin)) {
        Launch launch;
        CHECK(parse_launch(request, &launch));
        launch.out = reply + 1;
        Blob module = read_blob("k.spv");
        reply[0] = (uint32_t)launch_module(cl, device, module.bytes, module.size, &launch);
        free(module.bytes);
        CHECK(fwrite(reply, sizeof reply, 1, replies) == 1 && !fflush(replies));
    }
    _exit(0);
}

int main(int argc, char **argv)
{
    Launch launch;
    cl_icd_dispatch cl;
    cl_device_id devices[MAX_DEVICES];
    CHECK(load_opencl(&cl) && list_devices(&cl, devices));
    loader = cl;
    cl.clCreateProgramWithIL = create_from_either;
    if (argc == 2 && !strcmp(argv[1], "--serve"))
        serve(&cl, devices[0]);
    CHECK(argc >= 3 && parse_launch(argv[2], &launch));
    if (argc > 3)
        launch.build_options = argv[3];
    if (argc > 5) {
        launch.words = strtoul(argv[4], NULL, 10);
        launch.repeats = (int)strtol(argv[5], NULL, 10);
    }
    launch.out = calloc(launch.words, sizeof *launch.out);
    CHECK(launch.out);

    Blob module = read_blob(argv[1]);
    cl_int status = launch_module(&cl, devices[0], module.bytes, module.size, &launch);
    fprintf(stderr, "status %d, build %.6f s, run %.6f s\n", status, launch.build_seconds,
            launch.best_run_seconds);
    CHECK(fwrite(launch.out, sizeof *launch.out, launch.words, stdout) == launch.words &&
          !fflush(stdout));
    _exit(status ? 3 : 0); /* drivers take long to shut down */
}
