#include "handover.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Null if unset or empty, and in a set-user-id program. */
static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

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

/* FNV-1a. */
static uint64_t content_hash(const unsigned char *bytes, size_t size)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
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

/* No text from the module, as this may go to a terminal. The dump has the details. */
static void log_result(uint64_t hash, const spvl_result *result)
{
    flockfile(stderr);
    fprintf(stderr, "spv-legalize: module %016" PRIx64 ": %s", hash,
            spvl_result_changed(result) ? "rewrote" : "unchanged");
    if (spvl_result_error(result) || spvl_result_skipped(result))
        fprintf(stderr, ": %s",
                spvl_result_error(result) ? spvl_result_error(result)
                                          : spvl_result_skipped(result));
    const char *last = NULL;
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        if (!spvl_finding_left_because(result, i) && spvl_finding_rule(result, i) != last)
            fprintf(stderr, " %s", last = spvl_finding_rule(result, i));
    }
    putc('\n', stderr);
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        if (spvl_finding_left_because(result, i)) {
            fprintf(stderr, "spv-legalize: module %016" PRIx64 ": warning: %s: left unfixed: %s\n",
                    hash, spvl_finding_rule(result, i), spvl_finding_left_because(result, i));
        }
    }
    funlockfile(stderr);
}

spvl_result *spvl__hand_over(const spvl_options *options, const void **bytes, size_t *size)
{
    if (!options || !*bytes)
        return NULL;
    const char *folder = setting("SPV_LEGALIZE_DUMP"), *log = setting("SPV_LEGALIZE_LOG");
    uint64_t hash = folder || log ? content_hash(*bytes, *size) : 0;
    char name[48];
    if (folder) {
        snprintf(name, sizeof name, "%016" PRIx64 ".before", hash);
        dump(folder, name, *bytes, *size);
    }

    spvl_result *result;
    if (spvl_legalize(*bytes, *size, options, &result) == SPVL_OK) {
        *bytes = spvl_result_bytes(result);
        *size = spvl_result_size(result);
    }
    if (folder) {
        snprintf(name, sizeof name, "%016" PRIx64 ".%016" PRIx64 ".after", hash,
                 content_hash(*bytes, *size));
        dump(folder, name, *bytes, *size);
    }
    if (log && strcmp(log, "0") != 0)
        log_result(hash, result);
    return result;
}
