#include "static_tls.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_ROOM = 512, SPARE_ROOM = 2048 };

static const char variable[] = "GLIBC_TUNABLES", tunable[] = "glibc.rtld.optional_static_tls=";

/* The last setting wins. */
static size_t room_in(const char *tunables)
{
    size_t room = DEFAULT_ROOM;
    while ((tunables = strstr(tunables, tunable)))
        room = strtoul(tunables += strlen(tunable), NULL, 0);
    return room;
}

/* As the kernel has them, which is right for a script and for `ld.so PROGRAM` too. */
static char **read_arguments(void)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    char **arguments = NULL;
    for (size_t count = 0, size; file; count++) {
        char **longer = realloc(arguments, (count + 1) * sizeof *arguments);
        if (!longer)
            free((void *)arguments);
        if (!(arguments = longer))
            break;
        arguments[count] = NULL;
        if (getdelim(&arguments[count], &size, 0, file) < 0) {
            arguments[count] = NULL;
            break;
        }
    }
    if (file)
        fclose(file);
    return arguments;
}

void make_room_for_static_tls(size_t needed)
{
    const char *others = getenv(variable);
    if (needed <= room_in(others ? others : ""))
        return;
    char program[PATH_MAX] = "", *tunables, **arguments = read_arguments();
    if (arguments && readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
        asprintf(&tunables, "%s%s%s%zu", others ? others : "", others ? ":" : "", tunable,
                 needed + SPARE_ROOM) > 0 &&
        !setenv(variable, tunables, 1))
        execv(program, arguments);
    free((void *)arguments);
}
