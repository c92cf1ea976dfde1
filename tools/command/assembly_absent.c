/* In place of assembly.c, in a build without SPIRV-Tools. */
#include "assembly.h"
#include "print.h"

static char *absent(const char *job)
{
    return format("%s needs a build of spv-legalize with SPIRV-Tools", job);
}

char *assemble(const char *text, size_t size, int minor_version, Bytes *binary)
{
    (void)text, (void)size, (void)minor_version, (void)binary;
    return absent("reading assembly text");
}

char *disassemble(const void *binary, size_t size, Bytes *text)
{
    (void)binary, (void)size, (void)text;
    return absent("writing assembly text");
}

char *validate(const void *binary, size_t size)
{
    (void)binary, (void)size;
    return absent("validation");
}
