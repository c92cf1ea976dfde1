/* Level Zero's loader takes no layers from outside. With this library in LD_AUDIT, the dynamic
 * linker shows us the loader before anything is bound to it. Unlike LD_PRELOAD, that also works for
 * dlopen with a full path and RTLD_DEEPBIND, as in Julia. */
#include "library.h"
#include "module.h"
#include "static_tls.h"

#include <stdio.h>
#include <string.h>

/* Set under the dynamic linker's lock, before the loader can be called. */
static const struct link_map *hooked;
static Loader loader;
static bool has_started;

static ze_result_t ZE_APICALL create_module(ze_context_handle_t context, ze_device_handle_t device,
                                            const ze_module_desc_t *desc,
                                            ze_module_handle_t *module,
                                            ze_module_build_log_handle_t *build_log)
{
    return spvl__create_module(&loader, context, device, desc, module, build_log);
}

/* The driver's version is a number here, so the tag for caches goes on the device's name. */
static ze_result_t ZE_APICALL get_properties(ze_device_handle_t device,
                                             ze_device_properties_t *properties)
{
    ze_result_t status = loader.get_properties(device, properties);
    if (status != ZE_RESULT_SUCCESS)
        return status;
    Driver driver = spvl__driver_of_level_zero(properties);
    size_t length = strnlen(properties->name, sizeof properties->name);
    if (spvl__has_rules(&driver, false))
        snprintf(properties->name + length, sizeof properties->name - length, CACHE_TAG,
                 (unsigned long long)spvl_options_cache_key(driver.options));
    spvl_options_destroy(driver.options);
    return status;
}

static bool hook(const struct link_map *library)
{
    hooked = library;
    loader.get_properties = (ze_pfnDeviceGetProperties_t)redirect(library, "zeDeviceGetProperties",
                                                                  (Function)get_properties);
    if (!loader.get_properties)
        return false;
    loader.create_module =
        (ze_pfnModuleCreate_t)redirect(library, "zeModuleCreate", (Function)create_module);
    return loader.create_module;
}

/* ---- What the dynamic linker calls ---- */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */

SPVL_API unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* la_symbind would not do: it misses a function whose address is taken, and all of -fno-plt. */
SPVL_API unsigned la_objopen(struct link_map *library, Lmid_t space, uintptr_t *cookie)
{
    static const char name[] = "libze_loader.so";
    static size_t tls_size;
    (void)space, (void)cookie;
    if (!has_started && *library->l_name)
        make_room_for_static_tls(tls_size += static_tls_size(library));
    if (!strncmp(basename(library->l_name), name, strlen(name)) && (hooked || !hook(library)))
        fprintf(stderr, "spv-legalize: warning: a Level Zero loader is not protected: %s\n",
                hooked == library ? "its symbols cannot be changed" : "it is the program's second");
    return 0;
}

SPVL_API void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}

/* The cookie is the library's link map. */
SPVL_API unsigned la_objclose(uintptr_t *cookie)
{
    if (*cookie == (uintptr_t)hooked)
        hooked = NULL;
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
