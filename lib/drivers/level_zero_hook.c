/* Level Zero's loader takes no layers from outside. With this library in LD_AUDIT, the dynamic
 * linker asks us about each of the loader's functions that a program binds or looks up. Unlike
 * LD_PRELOAD, that also works for dlopen with a full path and RTLD_DEEPBIND, as in Julia. */
#include "level_zero_module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* The loader that the program bound first, until it is unloaded. */
static _Atomic(struct link_map *) hooked;
static _Atomic(uintptr_t) real_create_module, real_get_properties;

/* A program need not have bound both functions. Our look-up reaches la_symbind like any other. */
static Loader real_loader(void)
{
    if (!real_get_properties) {
        void *library = dlmopen(LM_ID_BASE, atomic_load(&hooked)->l_name, RTLD_LAZY | RTLD_NOLOAD);
        uintptr_t found = (uintptr_t)dlsym(library, "zeDeviceGetProperties");
        atomic_compare_exchange_strong(&real_get_properties, &(uintptr_t){0}, found);
        dlclose(library);
    }
    /* NOLINTBEGIN(performance-no-int-to-ptr): the linker gives addresses as numbers */
    return (Loader){(ze_pfnModuleCreate_t)real_create_module,
                    (ze_pfnDeviceGetProperties_t)real_get_properties};
    /* NOLINTEND(performance-no-int-to-ptr) */
}

static ze_result_t ZE_APICALL create_module(ze_context_handle_t context, ze_device_handle_t device,
                                            const ze_module_desc_t *desc,
                                            ze_module_handle_t *module,
                                            ze_module_build_log_handle_t *build_log)
{
    Loader loader = real_loader();
    return spvl__create_module(&loader, context, device, desc, module, build_log);
}

/* The driver's version is a number here, so the tag for caches goes on the device's name. */
static ze_result_t ZE_APICALL get_properties(ze_device_handle_t device,
                                             ze_device_properties_t *properties)
{
    ze_result_t status = real_loader().get_properties(device, properties);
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

static bool is_loader(const struct link_map *map)
{
    static const char name[] = "libze_loader.so";
    return !strncmp(basename(map->l_name), name, strlen(name));
}

/* ---- What the dynamic linker calls. A cookie is the object's link map. ---- */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */

/* Version 2 is that of glibc 2.35, which changed nothing that we use. */
SPVL_API unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

SPVL_API unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    (void)cookie;
    if (space != LM_ID_BASE)
        return 0;
    return is_loader(map) ? LA_FLG_BINDTO : LA_FLG_BINDFROM;
}

SPVL_API unsigned la_objclose(uintptr_t *cookie)
{
    if (*cookie == (uintptr_t)atomic_load(&hooked))
        hooked = NULL;
    return 0;
}

#if __ELF_NATIVE_CLASS == 64
#define la_symbind la_symbind64
#else
#define la_symbind la_symbind32
#endif

SPVL_API uintptr_t la_symbind(ElfW(Sym) * symbol, unsigned index, uintptr_t *user, uintptr_t *owner,
                              unsigned *flags, const char *name)
{
    (void)index, (void)user, (void)flags;
    bool is_create = !strcmp(name, "zeModuleCreate");
    if (!is_create && strcmp(name, "zeDeviceGetProperties") != 0)
        return symbol->st_value;

    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct link_map *loader = (struct link_map *)*owner, *first = NULL;
    if (!is_loader(loader))
        return symbol->st_value;
    if (atomic_compare_exchange_strong(&hooked, &first, loader)) {
        real_get_properties = 0; /* of a loader that is gone */
    } else if (first != loader) {
        if (is_create)
            fputs("spv-legalize: warning: modules that go through a second Level Zero loader are "
                  "not protected\n",
                  stderr);
        return symbol->st_value;
    }
    *(is_create ? &real_create_module : &real_get_properties) = symbol->st_value;
    return is_create ? (uintptr_t)create_module : (uintptr_t)get_properties;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
