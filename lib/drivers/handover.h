/* What the wrappers and the layer share: a module's way from the program to the driver, under the
 * SPV_LEGALIZE_* environment variables. */
#ifndef SPVL_HANDOVER_H
#define SPVL_HANDOVER_H

#include <spv_legalize.h>

/* Options that start with no rule, for the caller to add devices to. Null if memory ran out. */
spvl_options *spvl__device_options(void);
void spvl__apply_environment(spvl_options *options);

/* Points `*bytes` and `*size` at what the driver should get, which is the original after any
 * failure. Destroy the result, which may be null, once the driver has it. */
spvl_result *spvl__hand_over(const spvl_options *options, const void **bytes, size_t *size);

#endif
