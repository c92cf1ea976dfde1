#include "analysis/symbols.h"

typedef struct Symbols {
    IdMap linkages, built_ins;
    Id variables[SpvBuiltInSubgroupLocalInvocationId + 1]; /* by built-in */
    IdMap names; /* the offset of the OpEntryPoint or OpName */
    bool has_names;
} Symbols;

/* Most questions are about a decoration that the module lacks. */
static bool may_have_decoration(Module *m, SpvDecoration decoration)
{
    if (!m->cache.decoration_bits) {
        FOR_EACH_OP (inst, m, SpvOpDecorate)
            m->cache.decoration_bits |= UINT64_C(1) << word(inst, 2) % 64;
    }
    return m->cache.decoration_bits >> decoration % 64 & 1;
}

IdMap find_decorated(Module *m, Arena *arena, SpvDecoration decoration, int64_t value)
{
    IdMap found = id_map(m, arena);
    if (!may_have_decoration(m, decoration))
        return found;
    FOR_EACH_OP (inst, m, SpvOpDecorate) {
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

static void find_names(Module *m, IdMap *names)
{
    *names = id_map(m, &m->version_arena);
    FOR_EACH_OP (name, m, SpvOpName) {
        if (op(def(m, word(name, 1))) == SpvOpFunction)
            id_set(names, word(name, 1), offset_of(m, name));
    }
    FOR_EACH_OP (entry, m, SpvOpEntryPoint)
        id_set(names, word(entry, 2), offset_of(m, entry));
}

const char *name_of(Module *m, Id function)
{
    Symbols *s = symbols(m);
    if (!s->has_names)
        find_names(m, &s->names);
    s->has_names = true;

    uint32_t name = id_get(&s->names, function), linkage = id_get(&s->linkages, function);
    if (name && op(inst_at(m, name)) == SpvOpEntryPoint)
        return string_at(m, inst_at(m, name), 3);
    if (linkage)
        return string_at(m, inst_at(m, linkage), 3);
    return name ? string_at(m, inst_at(m, name), 2) : "";
}
