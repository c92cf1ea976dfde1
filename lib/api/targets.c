/* From what a driver says of itself to the rules that it needs. */
#include "api/rules.h"

#include <string.h>

const char *family_name(Family family)
{
    static const char *const names[FAMILY_COUNT + 1] = {[INTEL_CPU] = "intel-cpu",
                                                        [INTEL_GPU] = "intel-gpu",
                                                        [POCL] = "pocl",
                                                        [RUSTICL] = "rusticl"};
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
    if (starts_with(vendor, "Mesa/X.org"))
        return RUSTICL;
    if (!starts_with(vendor, "Intel"))
        return FAMILY_COUNT;
    return type & SPVL_DEVICE_GPU ? INTEL_GPU : type & SPVL_DEVICE_CPU ? INTEL_CPU : FAMILY_COUNT;
}

/* Whether `version` is `release`, or that with a patch level or a packager's suffix. */
static bool is_release(const char *version, const char *release)
{
    return starts_with(version, release) && !strspn(version + strlen(release), "0123456789");
}

static unsigned find_build(Family family, const char *version)
{
    static const struct {
        Family family;
        unsigned build;
        const char *release;
    } builds[] = {
        {INTEL_CPU, CPU_2023_2, "2023.16.6.0.22"},
        {INTEL_CPU, CPU_2024_2, "2024.18.7.0.11"},
        {INTEL_CPU, CPU_2025_3, "2026.20.1.0.12"},
        {INTEL_CPU, CPU_2026_2, "2026.22.10.0.01"},
        {POCL, POCL_BEFORE_5, "0"},
        {POCL, POCL_BEFORE_5, "1"},
        {POCL, POCL_BEFORE_5, "2"},
        {POCL, POCL_BEFORE_5, "3"},
        {POCL, POCL_BEFORE_5, "4"},
        {POCL, POCL_5, "5"},
        {POCL, POCL_6, "6"},
        {POCL, POCL_7_1, "7.1"},
        {RUSTICL, RUSTICL_25_0, "25.0"},
        {RUSTICL, RUSTICL_26_1, "26.1"},
    };
    for (size_t i = 0; version && i < COUNT_OF(builds); i++) {
        if (builds[i].family == family && is_release(version, builds[i].release))
            return builds[i].build;
    }
    return UNKNOWN_BUILD;
}

static bool lists_word(const char *list, const char *name, size_t length)
{
    for (size_t step; *(list += strspn(list, " ")); list += step) {
        step = strcspn(list, " ");
        if (step == length && !strncmp(list, name, length))
            return true;
    }
    return false;
}

static bool lists_all(const char *list, const char *names)
{
    for (size_t length; *(names += strspn(names, " ")); names += length) {
        length = strcspn(names, " ");
        if (!lists_word(list, names, length))
            return false;
    }
    return true;
}

void plan_for_driver(Plan *plan, Family family, const char *version, const char *extensions)
{
    unsigned build = find_build(family, version);
    for (size_t i = 0; i < RULE_COUNT; i++) {
        const Rule *rule = pipeline[i];
        const Need *need = &rule->needs[family];
        bool is_supported = extensions && rule->needless_with && !(need->overclaimed_in & build) &&
                            lists_all(extensions, rule->needless_with);
        if (need->incurable_in & build)
            plan->incurable_because[i] = need->incurable_because;
        else if (need->evidence && !(need->absent_in & build) && !is_supported)
            plan->rewrites[i] = true;
    }
}
