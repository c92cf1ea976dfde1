#include "module.h"

#include "../log.h"

#include <stdio.h>
#include <stdlib.h>

enum { INTEL_PCI_VENDOR = 0x8086 };

typedef struct Call {
    const Loader *loader;
    ze_context_handle_t context;
    ze_device_handle_t device;
    ze_module_desc_t desc;
    ze_module_handle_t *module;
    ze_module_build_log_handle_t *build_log;
} Call;

static ze_result_t create(const Call *call)
{
    return call->loader->create_module(call->context, call->device, &call->desc, call->module,
                                       call->build_log);
}

static spvl_result *hand_over(const Driver *driver, const uint8_t **module, size_t *size)
{
    const void *bytes = *module;
    spvl_result *result = spvl__hand_over(driver, &bytes, size);
    *module = bytes;
    return result;
}

static ze_result_t create_one(Call call, const Driver *driver)
{
    spvl_result *result = hand_over(driver, &call.desc.pInputModule, &call.desc.inputSize);
    ze_result_t status = create(&call);
    spvl_result_destroy(result);
    return status;
}

static const ze_module_program_exp_desc_t *find_program(const ze_base_desc_t *link)
{
    while (link && link->stype != ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC)
        link = link->pNext;
    return (const ze_module_program_exp_desc_t *)link;
}

static bool any_changed(spvl_result *const *results, uint32_t count)
{
    for (uint32_t i = 0; results && i < count; i++) {
        if (spvl_result_changed(results[i]))
            return true;
    }
    return false;
}

/* Our copy of the descriptor goes first, as the specification allows any order. Structures that
 * were ahead of the caller's can be neither changed nor, at an unknown size, copied. So they follow
 * ours and still lead to the caller's, which a driver that takes the first match passes over. */
static ze_result_t create_linked(Call call, const Driver *driver,
                                 const ze_module_program_exp_desc_t *callers)
{
    ze_module_program_exp_desc_t program = *callers;
    if (!program.count || !program.pInputModules || !program.inputSizes)
        return create(&call);

    const uint8_t **modules = calloc(program.count, sizeof *modules);
    size_t *sizes = calloc(program.count, sizeof *sizes);
    spvl_result **results = calloc(program.count, sizeof(spvl_result *));
    for (uint32_t i = 0; modules && sizes && results && i < program.count; i++) {
        modules[i] = program.pInputModules[i];
        sizes[i] = program.inputSizes[i];
        results[i] = hand_over(driver, &modules[i], &sizes[i]);
    }
    if (any_changed(results, program.count)) {
        program.pInputModules = modules;
        program.inputSizes = sizes;
        if (call.desc.pNext != callers)
            program.pNext = call.desc.pNext;
        call.desc.pNext = &program;
    }
    ze_result_t status = create(&call);
    for (uint32_t i = 0; results && i < program.count; i++)
        spvl_result_destroy(results[i]);
    free(results);
    free(sizes);
    free((void *)modules);
    return status;
}

Driver spvl__driver_of_level_zero(const ze_device_properties_t *properties)
{
    Driver driver = {.options = spvl__device_options()};
    if (properties->vendorId == INTEL_PCI_VENDOR && properties->type == ZE_DEVICE_TYPE_GPU)
        driver.family = spvl_options_add_device(driver.options, "Intel", SPVL_DEVICE_GPU, NULL);
    spvl__apply_environment(driver.options);
    snprintf(driver.name, sizeof driver.name, "%s (Level Zero)",
             driver.family ? driver.family : "unknown");
    return driver;
}

static ze_result_t create_native(Call call, const Driver *driver)
{
    if (call.desc.pInputModule && spvl__is_logging())
        spvl__log(&(LogLine){
            .kind = "binary",
            .hash = spvl__content_hash(call.desc.pInputModule, call.desc.inputSize),
            .driver = driver->name,
            .outcome = "unchanged",
            .reason = BINARY_REASON,
        });
    return create(&call);
}

ze_result_t spvl__create_module(const Loader *loader, ze_context_handle_t context,
                                ze_device_handle_t device, const ze_module_desc_t *desc,
                                ze_module_handle_t *module, ze_module_build_log_handle_t *build_log)
{
    if (!device || !desc)
        return loader->create_module(context, device, desc, module, build_log);

    Call call = {loader, context, device, *desc, module, build_log};
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    loader->get_properties(device, &properties);
    Driver driver = spvl__driver_of_level_zero(&properties);
    const ze_module_program_exp_desc_t *program = find_program(desc->pNext);
    ze_result_t status = desc->format != ZE_MODULE_FORMAT_IL_SPIRV ? create_native(call, &driver)
                         : program ? create_linked(call, &driver, program)
                                   : create_one(call, &driver);
    spvl_options_destroy(driver.options);
    return status;
}
