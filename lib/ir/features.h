/* The capabilities and extensions that a module declares. */
#ifndef SPVL_FEATURES_H
#define SPVL_FEATURES_H

#include "ir/module.h"

/* By name, not through another capability that implies it. */
bool has_capability(const Module *m, uint32_t capability);
bool has_extension(const Module *m, const char *name);

/* These may be repeated, but one commit cannot both add and drop a feature. */
void add_capability(Module *m, uint32_t capability);
void drop_capability(Module *m, uint32_t capability);
void add_extension(Module *m, const char *name);
void drop_extension(Module *m, const char *name);

#endif
