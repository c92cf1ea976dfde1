/* spv-legalize probe: which of the known bugs does each installed driver have? */
#include "assembly.h"
#include "print.h"
#include "subcommands.h"
#include "trial.h"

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
    bool json;
    double timeout;
} Probe;

typedef struct Verdict {
    Outcome before, after;
    bool is_in_table;
} Verdict;

static const char *const outcome_names[] = {"right", "wrong", "refused", "crash", "hang"};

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
    Verdict verdict = {.is_in_table = spvl_options_is_enabled(options, canary->rule)};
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

static const char *json_bool(bool value)
{
    return value ? "true" : "false";
}

static void print_verdict(const Probe *probe, const Canary *canary, Verdict v)
{
    bool is_present = v.before != RIGHT;
    if (probe->json) {
        printf("%s\n    {\"rule\": \"%s\", \"before\": \"%s\", \"after\": \"%s\", \"present\": %s, "
               "\"cured\": %s, \"in_table\": %s, \"table_agrees\": %s}",
               canary == canaries ? "" : ",", canary->rule, outcome_names[v.before],
               outcome_names[v.after], json_bool(is_present),
               is_present ? json_bool(v.after == RIGHT) : "null", json_bool(v.is_in_table),
               json_bool(is_present == v.is_in_table));
        return;
    }
    const char *table = is_present == v.is_in_table ? "agrees"
                        : is_present                ? "LACKS THIS RULE"
                                                    : "has the rule on";
    const char *cured = v.after != RIGHT ? "NO: " : is_present ? "yes" : "-";
    printf("  %-20s %-9s %-8s %-4s%-8s %s\n", canary->rule, is_present ? "present:" : "absent",
           is_present ? outcome_names[v.before] : "", cured,
           v.after != RIGHT ? outcome_names[v.after] : "", table);
}

static void print_device(const Probe *probe, cl_uint index, const Device *device)
{
    const char *family =
        spvl_options_add_device(NULL, device->vendor, device->type, device->version);
    const char *fields[][2] = {{"device", device->name},
                               {"platform", device->platform},
                               {"driver_version", device->version},
                               {"family", family}};
    fputs(probe->json ? (index ? ",\n  {" : "\n  {") : (index ? "\n" : ""), stdout);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        printf(probe->json ? "\"%s\": " : "%s: ", fields[i][0]);
        if (probe->json)
            print_json(stdout, fields[i][1]);
        else
            print_name(stdout, fields[i][1] ? fields[i][1] : "unknown");
        fputs(probe->json ? ", " : "\n", stdout);
    }
    if (probe->json)
        printf("\"takes_spirv\": %s, \"bugs\": [", json_bool(device->takes_spirv));
    else if (device->takes_spirv)
        printf("  %-20s %-18s %-12s %s\n", "RULE", "BUG", "CURED", "OUR TABLE");
    else
        puts("  skipped: the driver takes no SPIR-V");
}

static Probe parse_probe(int argc, char **argv)
{
    static const struct option options[] = {{"report", required_argument, NULL, 'r'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    static const char usage[] = "Usage: spv-legalize probe [--report=json] [--timeout=SECONDS]";
    Probe probe = {.timeout = 15};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        char *rest = "";
        if (option == 'h') {
            puts(usage);
            finish(EXIT_CLEAN);
        }
        if (option == 'r')
            probe.json = wants_json(optarg);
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

    ExitCode code = EXIT_CLEAN;
    if (probe.json)
        printf("{\"version\": \"%s\", \"devices\": [", spvl_version());
    for (cl_uint i = 0; i < devices.count; i++) {
        const Device *device = &devices.items[i];
        print_device(&probe, i, device);
        for (size_t j = 0; device->takes_spirv && j < sizeof canaries / sizeof *canaries; j++) {
            Verdict verdict = run_canary(&probe, i, device, &canaries[j]);
            print_verdict(&probe, &canaries[j], verdict);
            if (verdict.after != RIGHT || (verdict.before != RIGHT && !verdict.is_in_table))
                code = EXIT_FINDINGS;
        }
        fputs(probe.json ? "]}" : "", stdout);
    }
    fputs(probe.json ? "\n]}\n" : "", stdout);
    finish(code);
}
