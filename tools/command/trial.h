/* Everything that `probe` asks of a driver happens in a child process with a time limit. The
 * parent never loads one. */
#ifndef SPVL_TRIAL_H
#define SPVL_TRIAL_H

#include "launch.h"

typedef struct Device {
    char name[256], platform[256], vendor[256], version[256];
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

/* `expected` is the CRC-32 of the output buffer. */
Outcome try_module(cl_uint device, const void *il, size_t size, const char *launch,
                   uint32_t expected, double timeout);

#endif
