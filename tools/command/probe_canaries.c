#include "assembly.h"
#include "print.h"
#include "probe.h"

#include <stdlib.h>
#include <string.h>

typedef struct Canary {
    const char *rule, *launch, *assembly;
    uint32_t expected;
} Canary;

static const Canary canaries[] = {
#include "canaries.inc"
};

/* The cure is tried with the device's own rules and the canary's, whatever the table says. */
static Verdict run_canary(const Probe *probe, const Device *device, const Canary *canary)
{
    Bytes module = {0};
    char *error = assemble(canary->assembly, strlen(canary->assembly), -1, &module);
    if (error) {
        free(error);
        free(module.data);
        return (Verdict){canary->rule, .is_too_new = true};
    }
    spvl_options *options = options_for(device);
    Verdict verdict = {canary->rule, .is_in_table = spvl_options_is_enabled(options, canary->rule)};
    spvl_options_enable(options, canary->rule);
    spvl_result *result;
    if (spvl_legalize(module.data, module.size, options, &result) != SPVL_OK)
        die(spvl_result_error(result));

    verdict.before = try_running(device, module.data, module.size, canary->launch, canary->expected,
                                 probe->timeout);
    verdict.after = try_running(device, spvl_result_bytes(result), spvl_result_size(result),
                                canary->launch, canary->expected, probe->timeout);
    spvl_result_destroy(result);
    spvl_options_destroy(options);
    free(module.data);
    return verdict;
}

ExitCode probe_canaries(const Probe *probe, const Device *device)
{
    bool is_covered = true;
    for (size_t i = 0, count = 0; i < COUNT_OF(canaries); i++) {
        if (probe->chosen && !spvl_options_is_enabled(probe->chosen, canaries[i].rule))
            continue;
        Verdict verdict = run_canary(probe, device, &canaries[i]);
        probe->report->verdict(count++, &verdict);
        is_covered &= verdict.after == RIGHT && (verdict.before == RIGHT || verdict.is_in_table);
    }
    return is_covered ? EXIT_CLEAN : EXIT_FINDINGS;
}
