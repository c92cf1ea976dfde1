/* run-kernel MODULE 'FILL GLOBAL LOCAL' [BUILD-OPTIONS [WORDS REPEATS]]
 *
 * Runs a module on the first device and writes its output buffer to standard output. It knows
 * nothing of spv-legalize, and reaches OpenCL through dlopen, as Julia does. With 0 repeats it only
 * builds. Exits 3 if the driver refuses. */
#include "launch.h"
#include "support.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    Launch launch;
    cl_icd_dispatch cl;
    cl_device_id devices[MAX_DEVICES];
    CHECK(argc >= 3 && parse_launch(argv[2], &launch));
    CHECK(load_opencl(&cl) && list_devices(&cl, devices));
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
