/* What the wrappers and the layer share: a module's way from the program to the driver, under the
 * SPV_LEGALIZE_* environment variables. */
#ifndef SPVL_HANDOVER_H
#define SPVL_HANDOVER_H

#include <spv_legalize.h>
#include <stdbool.h>

/* The driver of some devices. */
typedef struct Driver {
    spvl_options *options; /* null if memory ran out */
    const char *family;    /* null for a driver that we know nothing about */
    char name[128];        /* for the log */
} Driver;

/* Options that start with no rule, for the caller to add devices to. Null if memory ran out. */
spvl_options *spvl__device_options(void);
void spvl__apply_environment(spvl_options *options);

/* Whether any rule is on. With `is_for_source`, any whose bug strikes OpenCL C too. */
bool spvl__has_rules(const Driver *driver, bool is_for_source);

/* The 64-bit FNV-1a. */
uint64_t spvl__content_hash(const void *bytes, size_t size);

/* Points `*bytes` and `*size` at what the driver should get, which is the original after any
 * failure. Destroy the result, which may be null, once the driver has it. */
spvl_result *spvl__legalize_for(const Driver *driver, const void **bytes, size_t *size);

/* The same, with a line in the log. */
spvl_result *spvl__hand_over(const Driver *driver, const void **bytes, size_t *size);

/* Caches of binaries go by a device's names, so one of those gets this suffix. */
#define CACHE_TAG " spv-legalize-%016llx"

#endif
