/* level-zero-client plain|wrapper|native MODULE...: creates one module, or links several.
 * Exits 3 if the driver refuses. */
#include "support.h"

#include <spv_legalize_level_zero.h>
#include <string.h>

int main(int argc, char **argv)
{
    enum { MAX_MODULES = 4 };
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    uint32_t one = 1, count = (uint32_t)argc - 2;
    CHECK(count >= 1 && count <= MAX_MODULES);
    CHECK(!zeInit(0) && !zeDriverGet(&one, &driver) && !zeDeviceGet(driver, &one, &device));
    CHECK(!zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC},
                           &context));

    const ze_module_constants_t constants = {1, (uint32_t[]){7}, (const void *[]){&(uint32_t){42}}};
    const ze_module_constants_t *all_constants[MAX_MODULES];
    const uint8_t *modules[MAX_MODULES];
    const char *flags[MAX_MODULES];
    size_t sizes[MAX_MODULES];
    for (uint32_t i = 0; i < count; i++) {
        Blob module = read_blob(argv[2 + i]);
        modules[i] = module.bytes;
        sizes[i] = module.size;
        flags[i] = "-flag";
        all_constants[i] = &constants;
    }

    const ze_module_program_exp_desc_t program = {ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
                                                  NULL,
                                                  count,
                                                  sizes,
                                                  modules,
                                                  flags,
                                                  all_constants};
    const ze_module_desc_t desc = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .pNext = count > 1 ? &program : NULL,
        .format = strcmp(argv[1], "native") ? ZE_MODULE_FORMAT_IL_SPIRV : ZE_MODULE_FORMAT_NATIVE,
        .inputSize = sizes[0],
        .pInputModule = modules[0],
        .pBuildFlags = flags[0],
        .pConstants = &constants,
    };
    ze_module_handle_t module;
    ze_result_t status = (strcmp(argv[1], "plain") ? spvl_zeModuleCreate : zeModuleCreate)(
        context, device, &desc, &module, NULL);
    exit(status == ZE_RESULT_SUCCESS ? 0 : status == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ? 3 : 1);
}
