/* A Level Zero driver with one pretend GPU, for the real loader to load. It hands each SPIR-V
 * module to ocloc, and prints what it was given. $TEST_VENDOR_ID replaces Intel's. */
#include "support.h"

#include <level_zero/ze_ddi.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int handle;

static ze_result_t init(ze_init_flags_t flags)
{
    (void)flags;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver(uint32_t *count, ze_driver_handle_t *drivers)
{
    *count = 1;
    if (drivers)
        *drivers = (ze_driver_handle_t)&handle;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_device(ze_driver_handle_t driver, uint32_t *count,
                              ze_device_handle_t *devices)
{
    (void)driver;
    return get_driver(count, (ze_driver_handle_t *)devices);
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    (void)device;
    const char *vendor = getenv("TEST_VENDOR_ID");
    strcpy(properties->name, "Pretend");
    properties->type = ZE_DEVICE_TYPE_GPU;
    properties->vendorId = vendor ? (uint32_t)strtoul(vendor, NULL, 0) : 0x8086;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *context)
{
    (void)driver, (void)desc;
    *context = (ze_context_handle_t)&handle;
    return ZE_RESULT_SUCCESS;
}

static bool compile(const uint8_t *module, size_t size, const char *flags,
                    const ze_module_constants_t *constants)
{
    printf("spirv %zu %s %u=%u\n", size, flags, constants->pConstantIds[0],
           *(const uint32_t *)constants->pConstantValues[0]);
    FILE *file = fopen("module.spv", "wb");
    CHECK(file && fwrite(module, 1, size, file) == size && !fclose(file));
    char *argv[] = {"ocloc",   "compile", "-q", "-spirv_input", "-file", "module.spv",
                    "-device", "tgllp",   NULL};
    pid_t child;
    int status;
    CHECK(!fflush(stdout) && !posix_spawnp(&child, argv[0], NULL, NULL, argv, environ));
    return waitpid(child, &status, 0) == child && status == 0;
}

/* Takes the first program descriptor. Any other structure has text after its head. */
static const ze_module_program_exp_desc_t *read_chain(const ze_base_desc_t *link)
{
    const void *program = NULL;
    for (; link; link = link->pNext) {
        if (link->stype != ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC)
            printf("extension %s\n", (const char *)(link + 1));
        else if (program)
            printf("another program\n");
        else
            program = link;
    }
    return program;
}

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *module,
                                 ze_module_build_log_handle_t *log)
{
    (void)context, (void)device, (void)log;
    const ze_module_program_exp_desc_t *program = read_chain(desc->pNext);
    bool is_built = true;
    if (desc->format == ZE_MODULE_FORMAT_NATIVE)
        printf("native %zu\n", desc->inputSize);
    else if (!program)
        is_built =
            compile(desc->pInputModule, desc->inputSize, desc->pBuildFlags, desc->pConstants);
    for (uint32_t i = 0; program && i < program->count; i++)
        is_built &= compile(program->pInputModules[i], program->inputSizes[i],
                            program->pBuildFlags[i], program->pConstants[i]);
    *module = (ze_module_handle_t)&handle;
    return is_built ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

/* The loader refuses a driver that lacks any of its tables, so the rest are there and empty. */
#define TABLE(name, type, ...)                                             \
    ze_result_t name(ze_api_version_t version,                             \
                     type *table) /* NOLINT(bugprone-macro-parentheses) */ \
    {                                                                      \
        (void)version;                                                     \
        *table = (type){__VA_ARGS__};                                      \
        return ZE_RESULT_SUCCESS;                                          \
    }

TABLE(zeGetGlobalProcAddrTable, ze_global_dditable_t, .pfnInit = init)
TABLE(zeGetDriverProcAddrTable, ze_driver_dditable_t, .pfnGet = get_driver)
TABLE(zeGetDeviceProcAddrTable, ze_device_dditable_t, .pfnGet = get_device,
      .pfnGetProperties = get_properties)
TABLE(zeGetContextProcAddrTable, ze_context_dditable_t, .pfnCreate = create_context)
TABLE(zeGetModuleProcAddrTable, ze_module_dditable_t, .pfnCreate = create_module)

ze_result_t empty_table(ze_api_version_t version, void *table);

ze_result_t empty_table(ze_api_version_t version, void *table)
{
    (void)version, (void)table;
    return ZE_RESULT_SUCCESS;
}
