/* spv-legalize run -- COMMAND */
#include "files.h"
#include "print.h"
#include "settings.h"
#include "subcommands.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 }; /* as in a shell */

/* Where the dynamic linker finds a library, or null. Our run path leads it to our own, in the build
 * tree and once installed. */
static char *find_library(const char *name, const char *symbol)
{
    void *library = dlopen(name, RTLD_LAZY);
    Dl_info info;
    return library && dladdr(dlsym(library, symbol), &info) ? realpath(info.dli_fname, NULL) : NULL;
}

static void prepend_path(const char *variable, const char *path)
{
    const char *others = getenv(variable);
    if (strchr(path, ':'))
        die(format("%s cannot hold the path %s", variable, path));
    if (!others || !*others)
        setenv(variable, path, 1);
    else if (!strstr(format(":%s:", others), format(":%s:", path)))
        setenv(variable, format("%s:%s", path, others), 1);
}

/* A loader tells nothing of layers without starting every driver. One that has them names the
 * variable. */
static void check_opencl_loader(void)
{
    static const char variable[] = "OPENCL_LAYERS";
    char *path = find_library("libOpenCL.so.1", "clGetPlatformIDs");
    Bytes loader = {0};
    if (path && !read_file(path, &loader) &&
        !memmem(loader.data, loader.size, variable, strlen(variable))) {
        fputs("spv-legalize: warning: ", stderr);
        print_name(stderr, path);
        fputs(" takes no layers, so OpenCL programs that use it are not protected: install ocl-icd "
              "2.3.0 or later\n",
              stderr);
    }
    free(loader.data);
    free(path);
}

static void add_level_zero_hook(void)
{
    const char *hook = find_library("libspv-legalize-level-zero-hook.so", "la_version");
    if (hook)
        prepend_path("LD_AUDIT", hook);
    else if (find_library("libze_loader.so.1", "zeModuleCreate"))
        fputs("spv-legalize: warning: the Level Zero hook is not installed, so Level Zero programs "
              "are not protected\n",
              stderr);
}

_Noreturn void run_with_layer(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "--help")) {
        puts("Usage: spv-legalize run [--] COMMAND...\nRuns COMMAND with our layer added to "
             "OPENCL_LAYERS, and our Level Zero hook to LD_AUDIT.");
        finish(EXIT_CLEAN);
    }
    char **command = argv + (argc > 1 && !strcmp(argv[1], "--") ? 2 : 1);
    if (!*command)
        die("run needs a command: spv-legalize run -- COMMAND...");

    const char *layer = find_library("libspv-legalize-layer.so", "clInitLayer");
    if (!layer)
        die(format("cannot find the OpenCL layer: %s", dlerror()));
    prepend_path("OPENCL_LAYERS", layer);
    check_opencl_loader();
    if (!setting_is("SPV_LEGALIZE_LEVEL_ZERO", "0"))
        add_level_zero_hook();

    execvp(*command, command);
    int error = errno;
    fputs("spv-legalize: cannot run ", stderr);
    print_name(stderr, *command);
    fprintf(stderr, ": %s\n", strerror(error));
    exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
