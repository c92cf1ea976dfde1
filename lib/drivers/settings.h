/* The SPV_LEGALIZE_* environment variables. */
#ifndef SPVL_SETTINGS_H
#define SPVL_SETTINGS_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Null if unset or empty, and in a set-user-id program. */
static inline const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static inline bool setting_is(const char *name, const char *wanted)
{
    const char *value = setting(name);
    return value && !strcmp(value, wanted);
}

#endif
