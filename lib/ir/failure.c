#include "ir/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void fail(Failure *failure, spvl_status status, int64_t offset, const char *format, ...)
{
    int used = 0;
    if (offset != NO_OFFSET)
        used = snprintf(failure->message, MESSAGE_SIZE, "word %lu: ", (unsigned long)offset);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message + used, (size_t)(MESSAGE_SIZE - used), format, arguments);
    va_end(arguments);

    failure->status = status;
    failure->offset = offset;
    longjmp(failure->exit, 1);
}

#ifdef SPVL_CHECKED
_Thread_local const char *spvl_checked_rule;

_Noreturn void assertion_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "rule %s failed an assertion: %s:%d: %s\n", spvl_checked_rule, file, line,
            condition);
    abort();
}
#endif
