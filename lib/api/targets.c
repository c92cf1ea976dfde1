/* From what a driver says of itself to the rules that it needs. */
#include "api/rules.h"

#include <string.h>

const char *family_name(Family family)
{
    static const char *const names[FAMILY_COUNT + 1] = {
        [INTEL_CPU] = "intel-cpu", [INTEL_GPU] = "intel-gpu", [POCL] = "pocl"};
    return names[family];
}

Family family_named(const char *name, size_t length)
{
    Family family = 0;
    while (family < FAMILY_COUNT && !is_text_of(family_name(family), name, length))
        family++;
    return family;
}

Family family_of_device(const char *vendor, uint64_t type)
{
    if (strstr(vendor, "pocl") || strstr(vendor, "PoCL"))
        return POCL;
    if (!starts_with(vendor, "Intel"))
        return FAMILY_COUNT;
    return type & SPVL_DEVICE_GPU ? INTEL_GPU : type & SPVL_DEVICE_CPU ? INTEL_CPU : FAMILY_COUNT;
}

static unsigned find_build(Family family, const char *version)
{
    if (family == POCL)
        return *version >= '0' && *version < '7' && strspn(version, "0123456789") == 1
                   ? POCL_BEFORE_7
                   : 0;
    if (family != INTEL_CPU)
        return 0;
    size_t length = strcspn(version, "_"); /* what follows does not tell builds apart */
    return is_text_of("2026.20.1.0.12", version, length)    ? CPU_2025_3
           : is_text_of("2026.22.10.0.01", version, length) ? CPU_2026_2
                                                            : 0;
}

void plan_for_driver(Plan *plan, Family family, const char *version)
{
    unsigned build = version ? find_build(family, version) : 0;
    for (size_t i = 0; i < RULE_COUNT; i++) {
        const Need *need = &pipeline[i]->needs[family];
        if (need->incurable_in & build)
            plan->incurable_because[i] = need->incurable_because;
        else if (need->evidence && !(need->absent_in & build))
            plan->rewrites[i] = true;
    }
}
