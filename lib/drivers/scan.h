/* Steps through the instructions of a module in the host's byte order, which may be malformed. */
#ifndef SPVL_SCAN_H
#define SPVL_SCAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SCAN_MAGIC = 0x07230203, SCAN_HEADER_SIZE = 20, SCAN_ENTRY_POINT = 15 };

/* Start with only `module` and `module_size` set. */
typedef struct Scan {
    const char *module;
    size_t module_size;
    size_t offset, size; /* of the current instruction, in bytes */
    uint32_t opcode;
} Scan;

/* Of the current instruction. The caller checks its size. */
static inline uint32_t scan_word(const Scan *scan, size_t index)
{
    uint32_t word;
    memcpy(&word, scan->module + scan->offset + 4 * index, sizeof word);
    return word;
}

static inline bool is_spirv(const void *bytes, size_t size)
{
    return bytes && size >= SCAN_HEADER_SIZE &&
           scan_word(&(Scan){.module = bytes}, 0) == SCAN_MAGIC;
}

static inline bool scan_next(Scan *scan)
{
    scan->offset = scan->offset ? scan->offset + scan->size : SCAN_HEADER_SIZE;
    if (scan->offset + 4 > scan->module_size)
        return false;
    scan->opcode = scan_word(scan, 0) & 0xffff;
    scan->size = 4 * (size_t)(scan_word(scan, 0) >> 16);
    return scan->size && scan->size <= scan->module_size - scan->offset;
}

/* The string that starts at this word, or null. */
static inline const char *scan_string(const Scan *scan, size_t index)
{
    if (scan->size <= 4 * index)
        return NULL;
    const char *start = scan->module + scan->offset + 4 * index;
    return memchr(start, 0, scan->size - 4 * index) ? start : NULL;
}

/* Null for any instruction but an entry point. */
static inline const char *scan_kernel_name(const Scan *scan)
{
    return scan->opcode == SCAN_ENTRY_POINT ? scan_string(scan, 3) : NULL;
}

#endif
