/* A shared library that the dynamic linker has mapped, and not yet relocated. */
#ifndef SPVL_LIBRARY_H
#define SPVL_LIBRARY_H

#include <link.h>
#include <stddef.h>

typedef void (*Function)(void);

/* Changes where the library's symbol table says that its function is, in this process's memory.
 * Returns the real function, or null if nothing changed. */
Function redirect(const struct link_map *library, const char *name, Function replacement);

/* The room that it needs in each thread's static block of thread-local storage. */
size_t static_tls_size(const struct link_map *library);

#endif
