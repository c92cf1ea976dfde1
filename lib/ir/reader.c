#include "ir/reader.h"

#include <string.h>

static uint32_t swap_bytes(uint32_t x)
{
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}

static bool has_prefix(const unsigned char *bytes, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && !memcmp(bytes, prefix, strlen(prefix));
}

static bool is_text(const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < MIN(size, 64); i++) {
        if (bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < ' '))
            return false;
    }
    return true;
}

/* The likely mistake behind input without the magic number. */
static const char *describe_stranger(const unsigned char *bytes, size_t size)
{
    if (has_prefix(bytes, size, "BC\xc0\xde") || has_prefix(bytes, size, "\xde\xc0\x17\x0b"))
        return "it is LLVM bitcode; translate it with llvm-spirv";
    if (has_prefix(bytes, size, "\177ELF"))
        return "it is an ELF file, perhaps a native device binary";
    if (has_prefix(bytes, size, "\xff\xfe") || has_prefix(bytes, size, "\xfe\xff"))
        return "it is UTF-16 text; assembly text must be saved as UTF-8";
    if (has_prefix(bytes, size, "; ModuleID"))
        return "it is LLVM IR; translate it with llvm-as and llvm-spirv";
    if (is_text(bytes, size))
        return "it is text; if it is SPIR-V assembly text, assemble it with spirv-as";
    return "it does not start with the magic number 0x07230203";
}

static void check_header(const Module *m)
{
    uint32_t version = m->words[VERSION_WORD], bound = m->words[BOUND_WORD];
    if ((version & ~UINT32_C(0xff00)) != 0x10000 || version > 0x10600) {
        fail(m->failure, SPVL_MALFORMED, VERSION_WORD,
             "the version word 0x%08x is not one of SPIR-V 1.0 to 1.6", version);
    }
    if (bound > MAX_ID_BOUND) {
        fail(m->failure, SPVL_LIMIT, BOUND_WORD, "the id bound %u is over the limit of %d", bound,
             MAX_ID_BOUND);
    }
    if (!bound)
        fail(m->failure, SPVL_MALFORMED, BOUND_WORD, "the id bound is 0");
}

void read_module(Module *m, const void *bytes, size_t size)
{
    if (!size)
        fail(m->failure, SPVL_MALFORMED, 0, "the input is empty");

    uint32_t magic = SpvMagicNumber;
    memcpy(&magic, bytes, MIN(size, sizeof magic));
    bool swapped = magic == swap_bytes(SpvMagicNumber);
    if (magic != SpvMagicNumber && !swapped)
        fail(m->failure, SPVL_MALFORMED, 0, "not a SPIR-V binary: %s",
             describe_stranger(bytes, size));
    if (size / 4 > MAX_MODULE_WORDS) {
        fail(m->failure, SPVL_LIMIT, NO_OFFSET, "the module is over the size limit of %d MiB",
             MAX_MODULE_WORDS >> 18);
    }
    m->size = m->input_size = (uint32_t)(size / 4);
    if (m->size < HEADER_WORDS)
        fail(m->failure, SPVL_MALFORMED, m->size, "the module is truncated in its header");
    if (size % 4) {
        fail(m->failure, SPVL_MALFORMED, m->size,
             "the module is truncated or padded: its size is not a multiple of 4 bytes");
    }

    if (swapped || (uintptr_t)bytes % sizeof(uint32_t)) {
        bytes = m->owned_words = memcpy(reallocate(m->failure, NULL, size), bytes, size);
        for (uint32_t i = 0; swapped && i < m->size; i++)
            m->owned_words[i] = swap_bytes(m->owned_words[i]);
    }
    m->words = bytes;
    check_header(m);
    make_arenas(m);
    index_module(m);
}
