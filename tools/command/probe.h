/* The two questions that `probe` asks of a device. */
#ifndef SPVL_PROBE_H
#define SPVL_PROBE_H

#include "module_file.h"
#include "probe_report.h"

typedef struct Module {
    char *path;
    ModuleFile file;
    struct Module *next;
} Module;

typedef struct Probe {
    Arguments arguments;
    const ProbeReport *report;
    const char *folder;   /* in which to save bug reports */
    spvl_options *chosen; /* the rules whose canaries to run, or null for all */
    double timeout;
    Module *modules, **end_of_modules;
} Probe;

/* Which of the known bugs does it have? */
ExitCode probe_canaries(const Probe *probe, const Device *device);

/* Do the user's modules build on it? */
ExitCode probe_modules(const Probe *probe, const Device *device);

#endif
