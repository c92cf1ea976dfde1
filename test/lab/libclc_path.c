/* Mesa opens libclc at a fixed path. Preloaded, this sends that one folder to the copy under ROOT.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifndef ROOT
#define ROOT ""
#endif

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int open64(const char *path, int flags, ...)
{
    static const char folder[] = "/usr/lib/clc/";
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    char moved[PATH_MAX];
    if (!strncmp(path, folder, strlen(folder)) &&
        snprintf(moved, sizeof moved, ROOT "%s", path) > 0)
        path = moved;
    return openat(AT_FDCWD, path, flags, mode);
}
