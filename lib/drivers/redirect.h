#ifndef SPVL_REDIRECT_H
#define SPVL_REDIRECT_H

#include <link.h>

typedef void (*Function)(void);

/* Changes where a library's symbol table says that its function is, in this process's memory. That
 * takes effect for all that is bound later. Returns the real function, or null if nothing changed.
 */
Function redirect(const struct link_map *library, const char *name, Function replacement);

#endif
