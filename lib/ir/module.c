#include "ir/module.h"

#include <stdlib.h>
#include <string.h>

const uint32_t undefined_inst[4] = {1 << SpvWordCountShift | SpvOpNop};

void module_init(Module *m, Failure *failure, struct Report *report)
{
    *m = (Module){.failure = failure, .report = report};
    m->version_arena.failure = m->edit_arena.failure = m->scratch.failure = failure;
}

void module_free(Module *m)
{
    arena_clear(&m->version_arena);
    arena_clear(&m->edit_arena);
    arena_clear(&m->scratch);
    free(m->owned_words);
    free(m->def_offsets);
    free(m->links);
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
    return op(import) == SpvOpExtInstImport ? (const char *)(words_of(import) + 2) : "";
}

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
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

const Function *search_functions(Module *m, const Inst *inst)
{
    /* Walks go in module order. */
    const Function *found = m->recent_function ? m->recent_function + 1 : m->functions.items;
    if (m->functions.count && function_index(m, found) < m->functions.count &&
        inst >= found->begin && inst <= found->end)
        return m->recent_function = found;

    found = m->functions.items;
    for (uint32_t count = m->functions.count; count > 1; count -= count / 2)
        found += found[count / 2].begin <= inst ? count / 2 : 0;
    if (!found || inst < found->begin || inst > found->end)
        return NULL;
    return m->recent_function = found;
}

IdMap *cached_id_map(Module *m, IdMap **slot)
{
    if (!*slot) {
        *slot = NEW(&m->version_arena, IdMap, 1);
        **slot = id_map(m, &m->version_arena);
    }
    return *slot;
}
