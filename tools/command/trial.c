#include "trial.h"
#include "print.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A driver may call exit() itself, so an outcome is an exit status that it would not pick. */
enum { FIRST_STATUS = 80 };

/* Returns 0 in the child, which is silent and leaves no core file. */
static pid_t start_child(void)
{
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die(format("cannot start a process: %s", strerror(errno)));
    if (!child) {
        int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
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
    cl->clGetPlatformInfo(platform, CL_PLATFORM_NAME, room, device->platform, NULL);
    cl->clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, room, device->vendor, NULL);
    device->takes_spirv = il_version_size > 1;
}

Outcome find_devices(Devices *devices, double timeout)
{
    Devices *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        die("out of memory");
    pid_t child = start_child();
    if (!child) {
        cl_icd_dispatch cl;
        cl_device_id ids[MAX_DEVICES];
        shared->has_loader = load_opencl(&cl);
        shared->count = shared->has_loader ? list_devices(&cl, ids) : 0;
        for (cl_uint i = 0; i < shared->count; i++)
            describe(&cl, ids[i], &shared->items[i]);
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

Outcome try_module(cl_uint device, const void *il, size_t size, const char *launch,
                   uint32_t expected, double timeout)
{
    pid_t child = start_child();
    if (child)
        return await(child, timeout);

    static uint32_t out[DEFAULT_BUFFER_WORDS];
    cl_icd_dispatch cl;
    cl_device_id ids[MAX_DEVICES];
    Launch settings;
    if (!parse_launch(launch, &settings) || !load_opencl(&cl) || list_devices(&cl, ids) <= device)
        _exit(FIRST_STATUS + REFUSED);
    settings.out = out;
    if (launch_module(&cl, ids[device], il, size, &settings) != CL_SUCCESS)
        _exit(FIRST_STATUS + REFUSED);
    _exit(FIRST_STATUS + (crc32(out, DEFAULT_BUFFER_WORDS) == expected ? RIGHT : WRONG));
}
