#include "analysis/symbols.h"

enum { BUCKETS = 64 };

/* The OpDecorates, sorted into lists by their decoration, since a question is about one. */
typedef struct Decorations {
    uint32_t first[BUCKETS];
    uint32_t start; /* the link of the first OpDecorate */
    uint32_t *next; /* by link, from `start` */
} Decorations;

typedef struct Symbols {
    IdMap linkages, built_ins;
    Id variables[BUILT_INS];
    IdMap entry_points, names; /* the offset of a function's OpEntryPoint, or OpName */
    bool has_names;
} Symbols;

static const Decorations *decorations(Module *m)
{
    if (m->cache.decorations)
        return m->cache.decorations;
    Decorations *d = m->cache.decorations = NEW(&m->version_arena, Decorations, 1);
    d->start = first_link(m, SpvOpDecorate);
    d->next = arena_alloc(&m->version_arena,
                          (last_link(m, SpvOpDecorate) + 1 - d->start) * sizeof(uint32_t));
    for (uint32_t link = d->start; link; link = m->links[link].next) {
        uint32_t *first = &d->first[word(linked_inst(m, link), 2) % BUCKETS];
        d->next[link - d->start] = *first;
        *first = link;
    }
    return d;
}

IdMap find_decorated(Module *m, Arena *arena, SpvDecoration decoration, int64_t value)
{
    IdMap found = id_map(m, arena);
    const Decorations *d = decorations(m);
    for (uint32_t link = d->first[decoration % BUCKETS]; link; link = d->next[link - d->start]) {
        const Inst *inst = linked_inst(m, link);
        if (word(inst, 2) == decoration && is_defined(m, word(inst, 1)) &&
            (value == ANY_VALUE || (word_count(inst) > 3 && word(inst, 3) == value)))
            id_set(&found, word(inst, 1), offset_of(m, inst));
    }
    FOR_EACH_OP (inst, m, SpvOpGroupDecorate) {
        uint32_t offset = id_get(&found, word(inst, 1));
        for (uint32_t i = 2; offset && i < word_count(inst); i++) {
            if (is_defined(m, word(inst, i)))
                id_set(&found, word(inst, i), offset);
        }
    }
    return found;
}

uint32_t decoration_operand(const Module *m, const IdMap *decorated, Id id, uint32_t otherwise)
{
    uint32_t offset = id_get(decorated, id);
    return offset && word_count(inst_at(m, offset)) > 3 ? word(inst_at(m, offset), 3) : otherwise;
}

static Symbols *symbols(Module *m)
{
    if (m->cache.symbols)
        return m->cache.symbols;
    Symbols *s = m->cache.symbols = NEW(&m->version_arena, Symbols, 1);
    s->linkages = find_decorated(m, &m->version_arena, SpvDecorationLinkageAttributes, ANY_VALUE);
    s->built_ins = find_decorated(m, &m->version_arena, SpvDecorationBuiltIn, ANY_VALUE);
    s->entry_points = s->names = id_map(m, &m->version_arena);
    FOR_EACH_OP (entry, m, SpvOpEntryPoint)
        id_set(&s->entry_points, word(entry, 2), offset_of(m, entry));
    FOR_EACH_OP (variable, m, SpvOpVariable) {
        if (variable->arg[0] == SpvStorageClassFunction)
            break;
        uint32_t built_in = decoration_operand(m, &s->built_ins, variable->id, SpvBuiltInMax);
        if (built_in < COUNT_OF(s->variables))
            s->variables[built_in] = variable->id;
    }
    return s;
}

Id find_built_in(Module *m, SpvBuiltIn built_in)
{
    return symbols(m)->variables[built_in];
}

uint32_t built_in_of(Module *m, Id variable)
{
    return decoration_operand(m, &symbols(m)->built_ins, variable, SpvBuiltInMax);
}

Linkage linkage_of(Module *m, Id id)
{
    uint32_t offset = id_get(&symbols(m)->linkages, id);
    if (!offset)
        return LINK_INTERNAL;
    uint32_t type = word(inst_at(m, offset), word_count(inst_at(m, offset)) - 1);
    return type == SpvLinkageTypeExport || type == SpvLinkageTypeLinkOnceODR ? LINK_EXPORT
                                                                             : LINK_OTHER;
}

static const IdMap *function_names(Module *m)
{
    Symbols *s = symbols(m);
    if (s->has_names)
        return &s->names;
    FOR_EACH_OP (name, m, SpvOpName) {
        if (op(def(m, word(name, 1))) == SpvOpFunction)
            id_set(&s->names, word(name, 1), offset_of(m, name));
    }
    s->has_names = true;
    return &s->names;
}

const char *name_of(Module *m, Id function)
{
    Symbols *s = symbols(m);
    uint32_t offset;
    if ((offset = id_get(&s->entry_points, function)) || (offset = id_get(&s->linkages, function)))
        return string_at(m, inst_at(m, offset), 3);
    offset = id_get(function_names(m), function);
    return offset ? string_at(m, inst_at(m, offset), 2) : "";
}
