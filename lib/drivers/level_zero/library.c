#include "library.h"

#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF has addresses as numbers */

static ElfW(Addr) dynamic_value(const struct link_map *library, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = library->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

/* On most processors the linker has added the library's address already. */
static void *dynamic_table(const struct link_map *library, ElfW(Sxword) tag)
{
    ElfW(Addr) address = dynamic_value(library, tag);
    return (void *)(address && address < library->l_addr ? address + library->l_addr : address);
}

/* Only a hash table tells. In GNU's, the last bucket's chain ends at the last symbol. */
static uint32_t symbol_count(const struct link_map *library)
{
    const uint32_t *old = dynamic_table(library, DT_HASH),
                   *gnu = dynamic_table(library, DT_GNU_HASH);
    if (!gnu)
        return old ? old[1] : 0;
    const uint32_t bucket_count = gnu[0], first_hashed = gnu[1];
    const uint32_t *buckets = gnu + 4 + gnu[2] * (sizeof(ElfW(Addr)) / sizeof *gnu);
    uint32_t last = 0;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && !(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return last + 1;
}

static ElfW(Sym) * find_symbol(const struct link_map *library, const char *name)
{
    ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    for (uint32_t i = symbol_count(library); symbols && names && i--;) {
        if (symbols[i].st_shndx != SHN_UNDEF && !strcmp(names + symbols[i].st_name, name))
            return &symbols[i];
    }
    return NULL;
}

/* The last of this type that starts at or before `offset`. A library starts with its header. */
static const ElfW(Phdr) *
    find_segment(const struct link_map *library, uint32_t type, uintptr_t offset)
{
    const ElfW(Ehdr) *header = (const void *)library->l_addr;
    const ElfW(Phdr) *segments = (const void *)(library->l_addr + header->e_phoff);
    for (int i = header->e_phnum; i--;) {
        if (segments[i].p_type == type && segments[i].p_vaddr <= offset)
            return &segments[i];
    }
    return NULL;
}

static int protection_at(const struct link_map *library, uintptr_t address)
{
    const ElfW(Phdr) *segment = find_segment(library, PT_LOAD, address - library->l_addr);
    uint32_t flags = segment ? segment->p_flags : 0;
    return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

Function redirect(const struct link_map *library, const char *name, Function replacement)
{
    ElfW(Sym) *symbol = find_symbol(library, name);
    if (!symbol || !library->l_addr)
        return NULL;
    uintptr_t address = (uintptr_t)&symbol->st_value, page_size = getauxval(AT_PAGESZ);
    void *page = (void *)(address - address % page_size);
    int protection = protection_at(library, address);
    if (mprotect(page, page_size, protection | PROT_WRITE))
        return NULL;
    Function real = (Function)(library->l_addr + symbol->st_value);
    symbol->st_value = (uintptr_t)replacement - library->l_addr;
    mprotect(page, page_size, protection);
    return real;
}

size_t static_tls_size(const struct link_map *library)
{
    if (!library->l_addr || !(dynamic_value(library, DT_FLAGS) & DF_STATIC_TLS))
        return 0;
    const ElfW(Phdr) *segment = find_segment(library, PT_TLS, UINTPTR_MAX);
    return segment ? segment->p_memsz + segment->p_align : 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */
