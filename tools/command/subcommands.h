/* Each takes the command line from its own name on. */
#ifndef SPVL_SUBCOMMANDS_H
#define SPVL_SUBCOMMANDS_H

_Noreturn void run_with_layer(int argc, char **argv);
_Noreturn void probe_drivers(int argc, char **argv);

#endif
