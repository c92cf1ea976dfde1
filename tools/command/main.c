#include "print.h"
#include "process.h"
#include "subcommands.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "run"))
        run_with_layer(argc - 1, argv + 1);

    /* A closed pipe or a file size limit is then an error like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    if (argc > 1 && !strcmp(argv[1], "probe")) {
#ifdef HAVE_PROBE
        probe_drivers(argc - 1, argv + 1);
#else
        die("probe needs a build of spv-legalize with OpenCL and SPIRV-Tools");
#endif
    }
    Arguments arguments = parse_arguments(argc, argv);
    ExitCode code = process_inputs(&arguments);
    spvl_options_destroy(arguments.options);
    spvl_options_destroy(arguments.source_options);
    free(arguments.targets);
    finish(code);
}
