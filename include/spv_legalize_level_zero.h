/* A drop-in for zeModuleCreate. Link with `pkg-config --libs spv-legalize-level-zero`.
 * SPDX-License-Identifier: MIT */
#ifndef SPV_LEGALIZE_LEVEL_ZERO_H
#define SPV_LEGALIZE_LEVEL_ZERO_H

#include <level_zero/ze_api.h>
#include <spv_legalize.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Applies the rules that the device needs, and calls zeModuleCreate. If the chain at `desc->pNext`
 * has a ze_module_program_exp_desc_t, each of its modules is legalized. Native binaries, modules
 * that we cannot read and all other fields go through as they are. Nothing is kept. Thread-safe. */
SPVL_API ze_result_t ZE_APICALL spvl_zeModuleCreate(ze_context_handle_t context,
                                                    ze_device_handle_t device,
                                                    const ze_module_desc_t *desc,
                                                    ze_module_handle_t *module,
                                                    ze_module_build_log_handle_t *build_log);

#ifdef __cplusplus
}
#endif

#endif
