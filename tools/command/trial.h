/* Everything that `probe` asks of a driver happens in a child process with a time limit. The
 * parent never loads one. */
#ifndef SPVL_TRIAL_H
#define SPVL_TRIAL_H

#include "files.h"
#include "launch.h"

#include <spv_legalize.h>

typedef struct Device {
    cl_uint index;
    char name[256], platform[256], vendor[256], version[256], platform_version[256],
        il_version[256];
    char needless_rules[4096]; /* those that the layer would leave off, with spaces between */
    cl_device_type type;
    bool takes_spirv;
} Device;

typedef struct Devices {
    bool has_loader;
    cl_uint count;
    Device items[MAX_DEVICES];
} Devices;

typedef enum { RIGHT, WRONG, REFUSED, CRASHED, HUNG } Outcome;

Outcome find_devices(Devices *devices, double timeout);

/* The rules that the layer would apply on the device. */
spvl_options *options_for(const Device *device);

/* `expected` is the CRC-32 of the output buffer. */
Outcome try_running(const Device *device, const void *il, size_t size, const char *launch,
                    uint32_t expected, double timeout);

/* RIGHT if the module builds. `log` gets all that the driver said, and may be null. */
Outcome try_building(const Device *device, const void *il, size_t size, const char *build_options,
                     double timeout, Bytes *log);

#endif
