#include "trial.h"
#include "drivers/opencl_context.h"
#include "print.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A driver may call exit() itself, so an outcome is an exit status that it would not pick. */
enum { FIRST_STATUS = 80 };

/* Returns 0 in the child, which leaves no core file, and prints to `log` or nowhere. */
static pid_t start_child(FILE *log)
{
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die(format("cannot start a process: %s", strerror(errno)));
    if (!child) {
        int output = log ? fileno(log) : open("/dev/null", O_WRONLY);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    }
    return child;
}

static Outcome await(pid_t child, double timeout)
{
    int status = 0;
    for (double deadline = seconds_now() + timeout; !waitpid(child, &status, WNOHANG);
         usleep(2000)) {
        if (seconds_now() > deadline) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            return HUNG;
        }
    }
    int outcome = WIFEXITED(status) ? WEXITSTATUS(status) - FIRST_STATUS : CRASHED;
    return outcome >= RIGHT && outcome <= REFUSED ? (Outcome)outcome : CRASHED;
}

static void list_needless_rules(const cl_icd_dispatch *cl, cl_device_id id, Device *device)
{
    spvl_options *options = spvl_options_create();
    spvl__add_opencl_device(cl, id, options);
    FILE *list = fmemopen(device->needless_rules, sizeof device->needless_rules - 1, "w");
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        if (!spvl_options_is_enabled(options, spvl_rule_name(i)))
            fprintf(list, "%s ", spvl_rule_name(i));
    }
    fclose(list);
    spvl_options_destroy(options);
}

spvl_options *options_for(const Device *device)
{
    spvl_options *options = spvl_options_create();
    if (!options)
        die("out of memory");
    spvl_options_add_device(options, device->vendor, device->type, device->version);
    spvl_options_disable(options, device->needless_rules);
    return options;
}

static void describe(const cl_icd_dispatch *cl, cl_device_id id, Device *device)
{
    const size_t room = sizeof device->name - 1;
    cl_platform_id platform = NULL;
    size_t il_version_size = 0;
    cl->clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof device->type, &device->type, NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_NAME, room, device->name, NULL);
    cl->clGetDeviceInfo(id, CL_DRIVER_VERSION, room, device->version, NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_IL_VERSION, 0, NULL, &il_version_size);
    cl->clGetDeviceInfo(id, CL_DEVICE_IL_VERSION, room, device->il_version, NULL);
    cl->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, room, device->platform_version, NULL);
    cl->clGetPlatformInfo(platform, CL_PLATFORM_NAME, room, device->platform, NULL);
    cl->clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, room, device->vendor, NULL);
    device->takes_spirv = il_version_size > 1;
    list_needless_rules(cl, id, device);
}

Outcome find_devices(Devices *devices, double timeout)
{
    Devices *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        die("out of memory");
    pid_t child = start_child(NULL);
    if (!child) {
        cl_icd_dispatch cl;
        cl_device_id ids[MAX_DEVICES];
        shared->has_loader = load_opencl(&cl);
        shared->count = shared->has_loader ? list_devices(&cl, ids) : 0;
        for (cl_uint i = 0; i < shared->count; i++) {
            shared->items[i].index = i;
            describe(&cl, ids[i], &shared->items[i]);
        }
        _exit(FIRST_STATUS + RIGHT);
    }
    Outcome outcome = await(child, timeout);
    *devices = *shared;
    munmap(shared, sizeof *shared);
    return outcome;
}

static uint32_t crc32(const uint32_t *words, size_t count)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        crc ^= words[i];
        for (int bit = 0; bit < 32; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

/* In the child. */
static cl_device_id open_device(cl_icd_dispatch *cl, const Device *device)
{
    cl_device_id ids[MAX_DEVICES];
    if (!load_opencl(cl) || list_devices(cl, ids) <= device->index)
        _exit(FIRST_STATUS + REFUSED);
    return ids[device->index];
}

Outcome try_running(const Device *device, const void *il, size_t size, const char *launch,
                    uint32_t expected, double timeout)
{
    pid_t child = start_child(NULL);
    if (child)
        return await(child, timeout);

    static uint32_t out[DEFAULT_BUFFER_WORDS];
    cl_icd_dispatch cl;
    cl_device_id id = open_device(&cl, device);
    Launch settings;
    if (!parse_launch(launch, &settings))
        _exit(FIRST_STATUS + REFUSED);
    settings.out = out;
    if (launch_module(&cl, id, il, size, &settings) != CL_SUCCESS)
        _exit(FIRST_STATUS + REFUSED);
    _exit(FIRST_STATUS + (crc32(out, DEFAULT_BUFFER_WORDS) == expected ? RIGHT : WRONG));
}

/* In the child. */
static void require(cl_int status, const char *call)
{
    if (status != CL_SUCCESS) {
        dprintf(STDERR_FILENO, "%s returned %d\n", call, status);
        _exit(FIRST_STATUS + REFUSED);
    }
}

static _Noreturn void build_in_child(const Device *device, const void *il, size_t size,
                                     const char *build_options)
{
    cl_icd_dispatch cl;
    cl_device_id id = open_device(&cl, device);
    cl_int status;
    cl_context context = cl.clCreateContext(NULL, 1, &id, NULL, NULL, &status);
    require(status, "clCreateContext");
    cl_program program = cl.clCreateProgramWithIL(context, il, size, &status);
    require(status, "clCreateProgramWithIL");
    status = cl.clBuildProgram(program, 1, &id, build_options, NULL, NULL);

    size_t length = 0;
    cl.clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = allocate(length + 1, 1);
    cl.clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, length, log, NULL);
    dprintf(STDERR_FILENO, "%s\n", log);
    require(status, "clBuildProgram");

    /* PoCL puts off most of its work until a kernel runs or a binary is asked for. */
    require(cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL),
            "clGetProgramInfo");
    _exit(FIRST_STATUS + RIGHT);
}

Outcome try_building(const Device *device, const void *il, size_t size, const char *build_options,
                     double timeout, Bytes *log)
{
    FILE *file = log ? tmpfile() : NULL;
    if (log && !file)
        die(format("cannot write a temporary file: %s", strerror(errno)));
    pid_t child = start_child(file);
    if (!child)
        build_in_child(device, il, size, build_options);
    Outcome outcome = await(child, timeout);
    if (file) {
        lseek(fileno(file), 0, SEEK_SET);
        read_all(fileno(file), log);
        fclose(file);
    }
    return outcome;
}
