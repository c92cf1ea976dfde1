/* Assembly text and validation, through SPIRV-Tools. Each function returns null, or a new string
 * with the cause of its failure. */
#ifndef SPVL_ASSEMBLY_H
#define SPVL_ASSEMBLY_H

#include "files.h"

/* The version comes from a "; Version:" line, else from `minor_version` unless that is -1, and
 * else is the lowest at which the module is valid. */
char *assemble(const char *text, size_t size, int minor_version, Bytes *binary);
char *disassemble(const void *binary, size_t size, Bytes *text);
char *validate(const void *binary, size_t size);

#endif
