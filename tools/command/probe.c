/* spv-legalize probe [MODULE...] */
#include "probe.h"
#include "findings.h"
#include "inputs.h"
#include "print.h"
#include "subcommands.h"

#include <getopt.h>
#include <stdlib.h>

enum { CANARY_SECONDS = 15, MODULE_SECONDS = 300 };

static const char help[] =
    "Usage: spv-legalize probe [options] [MODULE-OR-FOLDER...]\n"
    "\n"
    "Tells for each OpenCL device whether the modules build, as they are and after\n"
    "legalizing, and which rules they need. With no module, tests it for the known bugs.\n"
    "\n"
    "  --build-options=OPTIONS  for the driver's build of each module\n"
    "  -o, --output=FOLDER      where to save the bug report of a module that still does\n"
    "                           not build (default: the current folder)\n"
    "  --report=text|json\n"
    "  --rules=RULE,...         with no module: test only for the bugs of these rules\n"
    "  --timeout=SECONDS        for each try (default: 300 for a module, 15 for a known bug)\n"
    "\n"
    "Exit status: 0 all is well after legalizing, 1 it is not, 2 on any error.\n";

static double parse_timeout(const char *text)
{
    char *rest;
    double seconds = strtod(text, &rest);
    if (*rest || !(seconds > 0))
        die("--timeout takes a number of seconds above 0");
    return seconds;
}

static void choose_canaries(Probe *probe, const char *rules)
{
    if (!probe->chosen) {
        probe->chosen = spvl_options_create();
        spvl_options_disable(probe->chosen, "all");
    }
    if (spvl_options_enable(probe->chosen, rules) != SPVL_OK)
        die(spvl_options_error(probe->chosen));
}

static Probe parse_probe(int argc, char **argv)
{
    static const struct option options[] = {
        {"build-options", required_argument, NULL, 'b'},
        {"output", required_argument, NULL, 'o'},
        {"report", required_argument, NULL, 'r'},
        {"rules", required_argument, NULL, 'R'},
        {"timeout", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Probe probe = {{.text_version = -1, .build_options = ""}, &probe_table, .folder = "."};
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'b':
            probe.arguments.build_options = optarg;
            break;
        case 'o':
            if (!*optarg)
                die("-o takes a folder");
            probe.folder = optarg;
            break;
        case 'r':
            probe.report = wants_json(optarg) ? &probe_json : &probe_table;
            break;
        case 'R':
            choose_canaries(&probe, optarg);
            break;
        case 't':
            probe.timeout = parse_timeout(optarg);
            break;
        case 'h':
            fputs(help, stdout);
            finish(EXIT_CLEAN);
        default:
            die("see 'spv-legalize probe --help'");
        }
    }
    probe.arguments.inputs = argv + optind;
    probe.arguments.input_count = argc - optind;
    if (probe.chosen && optind < argc)
        die("--rules chooses among the known bugs, so it takes no module");
    if (!probe.timeout)
        probe.timeout = optind < argc ? MODULE_SECONDS : CANARY_SECONDS;
    return probe;
}

static ExitCode add_module(void *context, const char *input, const char *output, const char *error)
{
    (void)output;
    if (error)
        return report_error(input, error);
    Probe *probe = context;
    ModuleFile file = {0};
    char *failure = load_module(&probe->arguments, input, &file);
    if (failure) {
        report_error(input, failure);
        free(failure);
        free_module(&file);
        return EXIT_ERROR;
    }
    Module *module = *probe->end_of_modules = allocate(1, sizeof *module);
    *module = (Module){format("%s", input), file, NULL};
    probe->end_of_modules = &module->next;
    return EXIT_CLEAN;
}

static const Devices *installed_devices(double timeout)
{
    static Devices devices;
    if (find_devices(&devices, timeout > CANARY_SECONDS ? timeout : CANARY_SECONDS) != RIGHT)
        die("a driver crashed or hung while listing its devices");
    if (!devices.count)
        die(devices.has_loader ? "no OpenCL device is installed"
                               : "cannot load the OpenCL loader, libOpenCL.so.1");
    return &devices;
}

_Noreturn void probe_drivers(int argc, char **argv)
{
    Probe probe = parse_probe(argc, argv);
    probe.end_of_modules = &probe.modules;
    ExitCode worst = visit_inputs(&probe.arguments, add_module, &probe);
    bool has_inputs = probe.arguments.input_count, has_tried = false;

    unsetenv("OPENCL_LAYERS"); /* ours would cure the originals */
    const Devices *devices = installed_devices(probe.timeout);
    fputs(probe.report->start, stdout);
    for (const Device *device = devices->items; device < devices->items + devices->count;
         device++) {
        probe.report->begin_device(device, has_inputs);
        if (device->takes_spirv)
            worst = worse(worst, (has_inputs ? probe_modules : probe_canaries)(&probe, device));
        has_tried |= device->takes_spirv;
        fputs(probe.report->end_of_device, stdout);
    }
    fputs(probe.report->end, stdout);
    if (has_inputs && !has_tried)
        die("no installed device takes SPIR-V");
    finish(worst);
}
