/* The names under which a module may import a built-in. */
#ifndef SPVL_BUILT_IN_NAMES_H
#define SPVL_BUILT_IN_NAMES_H

#include "ir/module.h"

/* Takes __spirv_BuiltInWorkDim and get_work_dim, mangled or not. SpvBuiltInMax for other names. */
uint32_t built_in_named(const char *name);

#endif
