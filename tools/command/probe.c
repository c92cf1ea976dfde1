/* spv-legalize probe: which of the known bugs does each installed driver have? */
#include "assembly.h"
#include "print.h"
#include "probe_report.h"
#include "subcommands.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

typedef struct Canary {
    const char *rule, *launch, *assembly;
    uint32_t expected;
} Canary;

static const Canary canaries[] = {
#include "canaries.inc"
};

typedef struct Probe {
    const ProbeReport *report;
    double timeout;
} Probe;

static spvl_options *options_for(const Device *device)
{
    spvl_options *options = spvl_options_create();
    if (!options)
        die("out of memory");
    spvl_options_add_device(options, device->vendor, device->type, device->version);
    return options;
}

/* The cure is tried with the device's own rules and the canary's, whatever the table says. */
static Verdict run_canary(const Probe *probe, cl_uint index, const Device *device,
                          const Canary *canary)
{
    Bytes module = {0};
    char *error = assemble(canary->assembly, strlen(canary->assembly), -1, &module);
    if (error)
        die(error);
    spvl_options *options = options_for(device);
    Verdict verdict = {canary->rule, .is_in_table = spvl_options_is_enabled(options, canary->rule)};
    spvl_options_enable(options, canary->rule);
    spvl_result *result;
    if (spvl_legalize(module.data, module.size, options, &result) != SPVL_OK)
        die(spvl_result_error(result));

    verdict.before = try_module(index, module.data, module.size, canary->launch, canary->expected,
                                probe->timeout);
    verdict.after = try_module(index, spvl_result_bytes(result), spvl_result_size(result),
                               canary->launch, canary->expected, probe->timeout);
    spvl_result_destroy(result);
    spvl_options_destroy(options);
    free(module.data);
    return verdict;
}

/* False if a bug is not cured, or our table lacks it. */
static bool probe_device(const Probe *probe, cl_uint index, const Device *device)
{
    bool is_covered = true;
    probe->report->begin_device(index, device);
    for (size_t i = 0; device->takes_spirv && i < sizeof canaries / sizeof *canaries; i++) {
        Verdict verdict = run_canary(probe, index, device, &canaries[i]);
        probe->report->verdict(i, &verdict);
        is_covered &= verdict.after == RIGHT && (verdict.before == RIGHT || verdict.is_in_table);
    }
    fputs(probe->report->end_of_device, stdout);
    return is_covered;
}

static Probe parse_probe(int argc, char **argv)
{
    static const struct option options[] = {{"report", required_argument, NULL, 'r'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    static const char usage[] = "Usage: spv-legalize probe [--report=json] [--timeout=SECONDS]";
    Probe probe = {&probe_table, .timeout = 15};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *rest = "";
        if (option == 'h') {
            puts(usage);
            finish(EXIT_CLEAN);
        }
        if (option == 'r')
            probe.report = wants_json(optarg) ? &probe_json : &probe_table;
        if (option == 't')
            probe.timeout = strtod(optarg, &rest);
        if (option == '?' || *rest || !(probe.timeout > 0))
            die(usage);
    }
    if (optind != argc)
        die(usage);
    return probe;
}

_Noreturn void probe_drivers(int argc, char **argv)
{
    Probe probe = parse_probe(argc, argv);
    unsetenv("OPENCL_LAYERS"); /* ours would cure the canaries */
    static Devices devices;
    if (find_devices(&devices, probe.timeout) != RIGHT)
        die("a driver crashed or hung while listing its devices");
    if (!devices.count)
        die(devices.has_loader ? "no OpenCL device is installed"
                               : "cannot load the OpenCL loader, libOpenCL.so.1");

    bool is_covered = true;
    fputs(probe.report->start, stdout);
    for (cl_uint i = 0; i < devices.count; i++)
        is_covered &= probe_device(&probe, i, &devices.items[i]);
    fputs(probe.report->end, stdout);
    finish(is_covered ? EXIT_CLEAN : EXIT_FINDINGS);
}
