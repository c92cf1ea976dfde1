/* How a run ends early. All memory has one owner, so any depth can jump straight back to it, and
 * no other code checks for errors. */
#ifndef SPVL_FAILURE_H
#define SPVL_FAILURE_H

#include "prefix.h"
#include "spv_legalize.h"

#include <setjmp.h>

#ifdef __GNUC__
#define PRINTF_LIKE(at) __attribute__((format(__printf__, (at), (at) + 1)))
#else
#define PRINTF_LIKE(at)
#endif

enum { NO_OFFSET = -1, MESSAGE_SIZE = 240 };

typedef struct Failure {
    jmp_buf exit;
    spvl_status status;
    int64_t offset;
    char message[MESSAGE_SIZE];
} Failure;

PRINTF_LIKE(4)
_Noreturn void fail(Failure *failure, spvl_status status, int64_t offset, const char *format, ...);

/* What must hold for a valid module. Only a build with SPVL_CHECKED evaluates it, and aborts. */
#ifdef SPVL_CHECKED
#define ASSERT(condition) \
    (spvl_checked_rule && !(condition) ? assertion_failed(#condition, __FILE__, __LINE__) : (void)0)

/* The rule that is running, if its input was valid. */
extern _Thread_local const char *spvl_checked_rule;
_Noreturn void assertion_failed(const char *condition, const char *file, int line);
#else
#define ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
