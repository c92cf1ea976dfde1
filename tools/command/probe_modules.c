#include "findings.h"
#include "print.h"
#include "probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct Trial {
    const Probe *probe;
    const Device *device;
    const Bytes *original;
    spvl_result *legalized; /* with the device's rules */
    Bytes log_before, log_after;
    Build build;
} Trial;

static Outcome build(const Trial *t, const void *il, size_t size, Bytes *log)
{
    return try_building(t->device, il, size, t->probe->arguments.build_options, t->probe->timeout,
                        log);
}

static spvl_result *legalize(const Trial *t, const spvl_options *options)
{
    spvl_result *result;
    spvl_legalize(t->original->data, t->original->size, options, &result);
    return result;
}

static bool has_rewritten(const spvl_result *result, const char *rule)
{
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        if (!spvl_finding_left_because(result, i) && !strcmp(spvl_finding_rule(result, i), rule))
            return true;
    }
    return false;
}

/* The rewritten module, or null if it does not build. The original is known not to. */
static spvl_result *cure_with(const Trial *t, const spvl_options *options)
{
    spvl_result *result = legalize(t, options);
    if (spvl_result_changed(result) &&
        build(t, spvl_result_bytes(result), spvl_result_size(result), NULL) == RIGHT)
        return result;
    spvl_result_destroy(result);
    return NULL;
}

/* Switches off one rule after another, and keeps those without which the build fails again. */
static void find_needed_rules(Trial *t, spvl_options *options, const spvl_result *cure)
{
    spvl_result *smaller = NULL;
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        const char *rule = spvl_rule_name(i);
        spvl_options_disable(options, rule);
        if (!has_rewritten(smaller ? smaller : cure, rule))
            continue;
        spvl_result *without = cure_with(t, options);
        if (without) {
            spvl_result_destroy(smaller);
            smaller = without;
        } else {
            spvl_options_enable(options, rule);
            t->build.roles[i] = NEEDED;
        }
    }
    spvl_result_destroy(smaller);
}

/* Our table may lack a rule for this driver, or the whole driver. */
static void try_every_rule(Trial *t, spvl_options *options)
{
    spvl_options_enable(options, "all");
    spvl_result *cure = cure_with(t, options);
    if (cure)
        find_needed_rules(t, options, cure);
    spvl_result_destroy(cure);
}

static char *save(const char *folder, const char *name, const void *data, size_t size)
{
    char *path = format("%s/%s", folder, name), *error = write_file(path, data, size, false);
    free(path);
    return error;
}

static char *save_bug_report(Trial *t)
{
    char *folder = format("%s/spv-legalize-report-XXXXXX", t->probe->folder);
    char *error = make_parents(folder);
    if (!error && !mkdtemp(folder))
        error = format("cannot save a bug report in %s: %s", t->probe->folder, strerror(errno));

    Bytes summary = describe_build(t->device, &t->build, t->probe->arguments.build_options);
    const struct {
        const char *name;
        const void *data;
        size_t size;
    } files[] = {
        {"report.txt", summary.data, summary.size},
        {"original.spv", t->original->data, t->original->size},
        {"original.log", t->log_before.data, t->log_before.size},
        {"legalized.spv", spvl_result_bytes(t->legalized), spvl_result_size(t->legalized)},
        {"legalized.log", t->log_after.data, t->log_after.size},
    };
    size_t count = COUNT_OF(files) - (spvl_result_changed(t->legalized) ? 0 : 2);
    for (size_t i = 0; !error && i < count; i++)
        error = save(folder, files[i].name, files[i].data, files[i].size);
    free(summary.data);
    if (error)
        free(folder);
    else
        t->build.saved_in = folder;
    return error;
}

/* Returns null, or a new string with the cause of a failure of our own. */
static char *run_trial(Trial *t, spvl_options *options)
{
    Build *b = &t->build;
    t->legalized = legalize(t, options);
    if (spvl_result_error(t->legalized))
        return format("%s", spvl_result_error(t->legalized));
    for (size_t i = 0; i < spvl_rule_count(); i++)
        b->roles[i] = has_rewritten(t->legalized, spvl_rule_name(i)) ? APPLIED : UNUSED;

    b->before = build(t, t->original->data, t->original->size, &t->log_before);
    b->after = b->before;
    if (spvl_result_changed(t->legalized))
        b->after = build(t, spvl_result_bytes(t->legalized), spvl_result_size(t->legalized),
                         &t->log_after);
    if (b->before != RIGHT && b->after == RIGHT)
        find_needed_rules(t, options, t->legalized);
    else if (b->before != RIGHT)
        try_every_rule(t, options);
    return b->after == RIGHT ? NULL : save_bug_report(t);
}

ExitCode probe_modules(const Probe *probe, const Device *device)
{
    ExitCode worst = EXIT_CLEAN;
    size_t count = 0;
    for (const Module *module = probe->modules; module; module = module->next) {
        Trial t = {probe, device, binary_of(&module->file),
                   .build = {module->path, .roles = allocate(spvl_rule_count(), sizeof(Role))}};
        spvl_options *options = options_for(device);
        char *error = run_trial(&t, options);
        if (!spvl_result_error(t.legalized))
            probe->report->build(count++, &t.build);
        worst = worse(worst, t.build.after == RIGHT ? EXIT_CLEAN : EXIT_FINDINGS);
        if (error)
            worst = report_error(module->path, error);

        free(error);
        spvl_options_destroy(options);
        spvl_result_destroy(t.legalized);
        free(t.log_before.data);
        free(t.log_after.data);
        free(t.build.roles);
        free(t.build.saved_in);
    }
    return worst;
}
