/* Runs kernel `k(global void *out, global const void *in)` of a module: the convention of the
 * canaries, the driver tests and the benchmark. A third gets one or three words by value. */
#ifndef SPVL_LAUNCH_H
#define SPVL_LAUNCH_H

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>

enum { DEFAULT_BUFFER_WORDS = 16384, MAX_DEVICES = 32 };

/* Opens the ICD loader and fills in the entries that this file and its users call. */
bool load_opencl(cl_icd_dispatch *cl);

/* Every device of every platform. Returns how many. */
cl_uint list_devices(const cl_icd_dispatch *cl, cl_device_id devices[MAX_DEVICES]);

typedef struct Launch {
    /* `in` is the same on every run. f32, f64: multiples of 1/16 in [1, 17), so that short sums and
     * products are exact. u32: below 256. bits: any. `out` starts as zeros. */
    char fill[8];
    size_t global, local, words;
    const char *build_options;
    int repeats;

    uint32_t *out; /* `words` long, the caller's */
    double build_seconds, best_run_seconds;
} Launch;

/* Reads "FILL GLOBAL LOCAL", and sets the rest to defaults. */
bool parse_launch(const char *text, Launch *launch);

/* Creates and builds the program with `cl->clCreateProgramWithIL`, and runs it. */
cl_int launch_module(const cl_icd_dispatch *cl, cl_device_id device, const void *il, size_t size,
                     Launch *launch);
cl_int launch_program(const cl_icd_dispatch *cl, cl_context context, cl_device_id device,
                      cl_program built, Launch *launch);

double seconds_now(void);

#endif
