/* Private variables that become undefined values when a driver promotes them. */
#ifndef SPVL_UNSET_VARIABLES_H
#define SPVL_UNSET_VARIABLES_H

#include "ir/module.h"

/* The small ones that may be read, or passed on, before a write of all their bytes. */
Numbers find_unset_variables(Module *m);

#endif
