#ifndef SPVL_STATIC_TLS_H
#define SPVL_STATIC_TLS_H

#include <stddef.h>

/* With an auditor, glibc sizes the static block of thread-local storage before it loads the
 * program's libraries. One that needs much, such as jemalloc or TSan, then stops the program from
 * starting. So if `needed` bytes may not fit, this starts the process again with a larger block.
 * Only for the time before any of the program's code has run. */
void make_room_for_static_tls(size_t needed);

#endif
