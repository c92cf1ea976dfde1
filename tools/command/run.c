/* spv-legalize run -- COMMAND */
#include "print.h"
#include "subcommands.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 }; /* as in a shell */

/* Our run path leads the dynamic linker to the layer, in the build tree and once installed. */
static char *find_layer(void)
{
    void *layer = dlopen("libspv-legalize-layer.so", RTLD_LAZY);
    Dl_info info;
    if (!layer || !dladdr(dlsym(layer, "clInitLayer"), &info))
        die(format("cannot find the OpenCL layer: %s", dlerror()));
    char *path = realpath(info.dli_fname, NULL);
    if (!path || strchr(path, ':'))
        die(format("OPENCL_LAYERS cannot hold the path %s", info.dli_fname));
    return path;
}

_Noreturn void run_with_layer(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "--help")) {
        puts("Usage: spv-legalize run [--] COMMAND...\nRuns COMMAND with our layer added to "
             "OPENCL_LAYERS.");
        finish(EXIT_CLEAN);
    }
    char **command = argv + (argc > 1 && !strcmp(argv[1], "--") ? 2 : 1);
    if (!*command)
        die("run needs a command: spv-legalize run -- COMMAND...");

    const char *layer = find_layer(), *others = getenv("OPENCL_LAYERS");
    if (!others || !*others)
        setenv("OPENCL_LAYERS", layer, 1);
    else if (!strstr(format(":%s:", others), format(":%s:", layer)))
        setenv("OPENCL_LAYERS", format("%s:%s", layer, others), 1);

    execvp(*command, command);
    int error = errno;
    fputs("spv-legalize: cannot run ", stderr);
    print_name(stderr, *command);
    fprintf(stderr, ": %s\n", strerror(error));
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
