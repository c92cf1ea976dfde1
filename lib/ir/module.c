#include "ir/module.h"

#include <stdlib.h>
#include <string.h>

const uint32_t nop_words[4] = {1 << SpvWordCountShift | SpvOpNop};

/* One block that holds what most modules need. glibc keeps free memory up to twice the largest
 * block that it has seen, less 128 KiB. Past that the next call spends half of its time in page
 * faults. */
void make_arenas(Module *m)
{
    enum { MIN_SIZE = 100000, SCRATCH_PERCENT = 43, VERSION_PERCENT = 225 };
    m->scratch.failure = m->version_arena.failure = m->failure;
    if (!CHUNK_SIZE)
        return;
    size_t percent = MAX(m->size * sizeof *m->words, MIN_SIZE) / 100 & ~(size_t)7;
    size_t scratch = SCRATCH_PERCENT * percent, version = VERSION_PERCENT * percent;
    char *block = m->workspace = reallocate(m->failure, NULL, scratch + version);
    arena_set_home(&m->scratch, block, scratch);
    arena_set_home(&m->version_arena, block + scratch, version);
}

void module_free(Module *m)
{
    arena_clear(&m->version_arena);
    arena_clear(&m->scratch);
    free(m->workspace);
    free(m->owned_words);
}

uint32_t *own_words(Module *m)
{
    size_t size = m->size * sizeof *m->words;
    if (!m->owned_words)
        m->owned_words = memcpy(reallocate(m->failure, NULL, size), m->words, size);
    return m->owned_words;
}

void reserve_defs(Module *m, uint32_t count, uint32_t capacity)
{
    /* One more in front, for the scan. Filled by doubling, as memcpy has the widest stores. */
    size_t slots = (size_t)capacity + 1, slot_size = sizeof(const Inst *);
    const Inst **table = arena_alloc(&m->version_arena, slots * slot_size);
    table[0] = UNDEFINED;
    for (size_t done = 1; done < slots; done *= 2)
        memcpy(table + done, table, MIN(done, slots - done) * slot_size);
    if (count)
        memcpy(table + 1, m->defs, count * slot_size);
    m->defs = table + 1;
    m->def_capacity = capacity;
}

_Noreturn void malformed(const Module *m, const Inst *inst, const char *problem)
{
    /* An offset into a rewritten version would mislead. */
    bool is_input = (uintptr_t)inst - (uintptr_t)m->words < m->size * sizeof *m->words;
    int64_t offset = is_input && !m->changed ? (int64_t)offset_of(m, inst) : NO_OFFSET;
    fail(m->failure, SPVL_MALFORMED, offset, "%s %s", opcode_info(op(inst))->name, problem);
}

const char *string_at(const Module *m, const Inst *inst, uint32_t index)
{
    const char *text = (const char *)(words_of(inst) + index);
    if (index >= word_count(inst) || !memchr(text, 0, (word_count(inst) - index) * sizeof(Id)))
        malformed(m, inst, "has a string that does not end");
    return text;
}

const char *set_name(const Module *m, Id set)
{
    /* The reader checked these strings. */
    const Inst *import = def(m, set);
    return op(import) == SpvOpExtInstImport
               ? (const char *)(words_of(import) + EXT_INST_IMPORT_NAME)
               : "";
}

bool is_debug_set(const Module *m, Id set)
{
    const char *name = set_name(m, set);
    return starts_with(name, "NonSemantic.Shader.DebugInfo") ||
           starts_with(name, "OpenCL.DebugInfo") || !strcmp(name, "DebugInfo") ||
           !strcmp(name, "SPIRV.debug");
}

bool is_non_semantic_set(const Module *m, Id set)
{
    return starts_with(set_name(m, set), "NonSemantic.");
}

uint32_t find_vendor_link(const Module *m, uint32_t link, uint32_t opcode)
{
    while (link && op(linked_inst(m, link)) != opcode)
        link = m->links[link].next;
    return link;
}

ClassWalk walk_class(uint32_t class)
{
    uint32_t bit = 0;
    while (class >> bit > 1)
        bit++;
    return (ClassWalk){.opcodes = core_opcodes_by_class[bit], .class = class};
}

const Inst *next_in_class(const Module *m, ClassWalk *walk)
{
    while (walk->link || walk->opcodes) {
        if (!walk->link) {
            const uint16_t *opcode = walk->opcodes;
            while (*opcode != VENDOR_OPS && !first_link(m, *opcode))
                opcode++;
            walk->link = first_link(m, *opcode);
            walk->opcodes = *opcode == VENDOR_OPS ? NULL : opcode + 1;
            continue;
        }
        const Inst *inst = follow_link(m, &walk->link, VENDOR_OPS);
        if (is_a(inst, walk->class))
            return inst;
    }
    return NULL;
}

const Inst *previous_inst(const Module *m, const Inst *inst)
{
    const Link *found = m->links + FIRST_LINK;
    for (uint32_t count = m->link_count - FIRST_LINK; count > 1; count -= count / 2)
        found += found[count / 2].offset < offset_of(m, inst) ? count / 2 : 0;
    return inst_at(m, found->offset);
}

const Function *search_functions(Module *m, const Inst *inst)
{
    /* Walks go in module order. */
    const Function *found = m->recent_function ? m->recent_function + 1 : m->functions.items;
    if (m->functions.count && function_index(m, found) < m->functions.count &&
        is_inside(found, inst))
        return m->recent_function = found;

    found = m->functions.items;
    for (uint32_t count = m->functions.count; count > 1; count -= count / 2)
        found += found[count / 2].begin <= inst ? count / 2 : 0;
    if (!found || !is_inside(found, inst))
        return NULL;
    return m->recent_function = found;
}
