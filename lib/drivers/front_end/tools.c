#include "tools.h"

#include "../settings.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { OLDEST_LLVM = 15, NEWEST_LLVM = 30 };

static Tools tools;
static bool has_tools;

/* The translator reads only the bitcode of its own LLVM, so both names have the same suffix. */
static bool try_pair(const char *prefix, int prefix_length, const char *suffix)
{
    snprintf(tools.clang, PATH_MAX, "%.*sclang%s", prefix_length, prefix, suffix);
    snprintf(tools.translator, PATH_MAX, "%.*sllvm-spirv%s", prefix_length, prefix, suffix);
    tools.version = *suffix ? strtol(suffix + 1, NULL, 10) : 0;
    return !access(tools.translator, X_OK) && !access(tools.clang, X_OK);
}

static bool try_folders(const char *path, int version)
{
    char suffix[16];
    snprintf(suffix, sizeof suffix, "-%d", version);
    for (size_t length; *path; path += length + (path[length] == ':')) {
        char folder[PATH_MAX];
        length = strcspn(path, ":");
        snprintf(folder, sizeof folder, "%.*s/", (int)length, path);
        if (*path == '/' && try_pair(folder, (int)strlen(folder), suffix))
            return true;
    }
    return false;
}

static void search(void)
{
    const char *chosen = setting("SPV_LEGALIZE_CLANG"), *path = setting("PATH");
    if (chosen) {
        const char *name = strstr(basename(chosen), "clang");
        has_tools = name && try_pair(chosen, (int)(name - chosen), name + strlen("clang"));
        return;
    }
    for (int version = NEWEST_LLVM; !has_tools && version >= OLDEST_LLVM; version--)
        has_tools = try_folders(path ? path : "/usr/bin", version);
}

const Tools *find_tools(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, search);
    return has_tools ? &tools : NULL;
}
