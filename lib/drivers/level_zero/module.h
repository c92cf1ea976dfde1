/* zeModuleCreate with legal modules, for the wrapper and the hook. Each brings its own loader. */
#ifndef SPVL_LEVEL_ZERO_MODULE_H
#define SPVL_LEVEL_ZERO_MODULE_H

#include "../handover.h"

#include <level_zero/ze_ddi.h>

typedef struct Loader {
    ze_pfnModuleCreate_t create_module;
    ze_pfnDeviceGetProperties_t get_properties;
} Loader;

/* The caller destroys its options. */
Driver spvl__driver_of_level_zero(const ze_device_properties_t *properties);

ze_result_t spvl__create_module(const Loader *loader, ze_context_handle_t context,
                                ze_device_handle_t device, const ze_module_desc_t *desc,
                                ze_module_handle_t *module,
                                ze_module_build_log_handle_t *build_log);

#endif
