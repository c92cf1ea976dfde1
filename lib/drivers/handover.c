#include "handover.h"

#include "log.h"
#include "settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

spvl_options *spvl__device_options(void)
{
    spvl_options *options = spvl_options_create();
    spvl_options_add_device(options, NULL, 0, NULL);
    return options;
}

static void apply_setting(spvl_options *options, const char *name,
                          spvl_status apply(spvl_options *, const char *))
{
    if (options && setting(name) && apply(options, setting(name)) != SPVL_OK)
        fprintf(stderr, "spv-legalize: ignoring %s: %s\n", name, spvl_options_error(options));
}

void spvl__apply_environment(spvl_options *options)
{
    apply_setting(options, "SPV_LEGALIZE_DISABLE", spvl_options_disable);
    apply_setting(options, "SPV_LEGALIZE_ENABLE", spvl_options_enable);
}

bool spvl__has_rules(const Driver *driver, bool is_for_source)
{
    for (size_t i = 0; driver->options && i < spvl_rule_count(); i++) {
        const char *rule = spvl_rule_name(i);
        if (spvl_options_is_enabled(driver->options, rule) &&
            (!is_for_source || spvl_rule_affects_source(rule)))
            return true;
    }
    return false;
}

uint64_t spvl__content_hash(const void *bytes, size_t size)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* The name tells the contents, so a file that exists is already right. */
static void dump(const char *folder, const char *name, const void *bytes, size_t size)
{
    char *path;
    if (asprintf(&path, "%s/%s.spv", folder, name) < 0)
        return;
    mkdir(folder, 0777);
    FILE *file = fopen(path, "wbxe");
    bool failed = !file && errno != EEXIST;
    if (file) {
        failed = fwrite(bytes, 1, size, file) != size;
        failed |= fclose(file) != 0;
    }
    if (failed)
        fprintf(stderr, "spv-legalize: cannot write to SPV_LEGALIZE_DUMP: %s\n", strerror(errno));
    if (failed && file)
        remove(path);
    free(path);
}

spvl_result *spvl__legalize_for(const Driver *driver, const void **bytes, size_t *size)
{
    if (!driver->options || !*bytes)
        return NULL;
    const char *folder = setting("SPV_LEGALIZE_DUMP");
    uint64_t hash = folder ? spvl__content_hash(*bytes, *size) : 0;
    char name[48];
    if (folder) {
        snprintf(name, sizeof name, "%016" PRIx64 ".before", hash);
        dump(folder, name, *bytes, *size);
    }

    spvl_result *result;
    if (spvl_legalize(*bytes, *size, driver->options, &result) == SPVL_OK) {
        *bytes = spvl_result_bytes(result);
        *size = spvl_result_size(result);
    }
    if (folder) {
        snprintf(name, sizeof name, "%016" PRIx64 ".%016" PRIx64 ".after", hash,
                 spvl__content_hash(*bytes, *size));
        dump(folder, name, *bytes, *size);
    }
    return result;
}

static const char *unchanged_because(const Driver *driver, const spvl_result *result)
{
    if (spvl_result_error(result))
        return spvl_result_error(result);
    if (!spvl__has_rules(driver, false))
        return "no rule is on for this driver";
    return spvl_result_skipped(result) ? spvl_result_skipped(result) : "no rule had a cure to make";
}

spvl_result *spvl__hand_over(const Driver *driver, const void **bytes, size_t *size)
{
    LogLine line = {
        .kind = "module", .driver = driver->name, .module = *bytes, .module_size = *size};
    spvl_result *result = spvl__legalize_for(driver, bytes, size);
    if (line.module && spvl__is_logging()) {
        line.hash = spvl__content_hash(line.module, line.module_size);
        line.result = result;
        line.is_rewritten = spvl_result_changed(result);
        line.outcome = line.is_rewritten ? "rewrote" : "unchanged";
        line.reason = line.is_rewritten ? NULL : unchanged_because(driver, result);
        spvl__log(&line);
    }
    return result;
}
