#include "module.h"

#include <spv_legalize_level_zero.h>

ze_result_t ZE_APICALL spvl_zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                                           const ze_module_desc_t *desc, ze_module_handle_t *module,
                                           ze_module_build_log_handle_t *build_log)
{
    static const Loader loader = {zeModuleCreate, zeDeviceGetProperties};
    return spvl__create_module(&loader, context, device, desc, module, build_log);
}
