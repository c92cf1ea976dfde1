#include "analysis/symbols.h"
#include "analysis/built_in_names.h"
#include "analysis/pointers.h"
#include "ir/types.h"

enum { BUCKETS = 64, DECORATE_OPERAND = DECORATE_DECORATION + 1 };

/* The OpDecorates, sorted into lists by their decoration, since a question is about one. */
typedef struct Decorations {
    uint32_t first[BUCKETS];
    uint32_t start; /* the link of the first OpDecorate */
    uint32_t *next; /* by link, from `start` */
} Decorations;

typedef struct Symbols {
    IdMap linkages;
    IdMap built_ins; /* from 1 */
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
        uint32_t *first = &d->first[word(linked_inst(m, link), DECORATE_DECORATION) % BUCKETS];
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
        if (word(inst, DECORATE_DECORATION) == decoration &&
            is_defined(m, word(inst, DECORATE_TARGET)) &&
            (value == ANY_VALUE ||
             (word_count(inst) > DECORATE_OPERAND && word(inst, DECORATE_OPERAND) == value)))
            id_set(&found, word(inst, DECORATE_TARGET), offset_of(m, inst));
    }
    FOR_EACH_OP (inst, m, SpvOpGroupDecorate) {
        uint32_t offset = id_get(&found, word(inst, GROUP_DECORATE_DECORATION_GROUP));
        for (uint32_t i = GROUP_DECORATE_TARGETS; offset && i < word_count(inst); i++) {
            if (is_defined(m, word(inst, i)))
                id_set(&found, word(inst, i), offset);
        }
    }
    return found;
}

uint32_t decoration_operand(const Module *m, const IdMap *decorated, Id id, uint32_t otherwise)
{
    uint32_t offset = id_get(decorated, id);
    return offset && word_count(inst_at(m, offset)) > DECORATE_OPERAND
               ? word(inst_at(m, offset), DECORATE_OPERAND)
               : otherwise;
}

static void note_built_in(Module *m, Symbols *s, const Inst *inst, uint32_t built_in)
{
    if (built_in == NO_BUILT_IN && linkage_of(m, inst->id) == LINK_OTHER)
        built_in = built_in_named(name_of(m, inst->id));
    if (built_in == NO_BUILT_IN)
        return;
    id_set(&s->built_ins, inst->id, built_in + 1);
    if (is_a(inst, OP_VARIABLE) && built_in < BUILT_INS && !s->variables[built_in])
        s->variables[built_in] = inst->id;
}

static void find_built_ins(Module *m, Symbols *s)
{
    IdMap decorated = find_decorated(m, &m->version_arena, SpvDecorationBuiltIn, ANY_VALUE);
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (!is_private_variable(m, variable))
            note_built_in(m, s, variable,
                          decoration_operand(m, &decorated, variable->id, NO_BUILT_IN));
    }
    FOR_EACH_FUNCTION (function, m) {
        if (!function->entry)
            note_built_in(m, s, function->begin, NO_BUILT_IN);
    }
}

static Symbols *symbols(Module *m)
{
    if (m->cache.symbols)
        return m->cache.symbols;
    Symbols *s = m->cache.symbols = NEW(&m->version_arena, Symbols, 1);
    s->linkages = find_decorated(m, &m->version_arena, SpvDecorationLinkageAttributes, ANY_VALUE);
    s->built_ins = s->entry_points = s->names = id_map(m, &m->version_arena);
    FOR_EACH_OP (entry, m, SpvOpEntryPoint)
        id_set(&s->entry_points, word(entry, ENTRY_POINT_ENTRY_POINT), offset_of(m, entry));
    find_built_ins(m, s);
    return s;
}

bool declares_built_in(Module *m, SpvBuiltIn built_in)
{
    FOR_EACH_FUNCTION (function, m) {
        if (!function->entry && built_in_of(m, function->begin->id) == (uint32_t)built_in)
            return true;
    }
    return find_built_in(m, built_in);
}

Id find_built_in(Module *m, SpvBuiltIn built_in)
{
    return symbols(m)->variables[built_in];
}

uint32_t built_in_of(Module *m, Id id)
{
    uint32_t entry = id_get(&symbols(m)->built_ins, id);
    return entry ? entry - 1 : NO_BUILT_IN;
}

uint32_t built_in_read_by(Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpFunctionCall)
        return built_in_of(m, word(inst, FUNCTION_CALL_FUNCTION));
    return op(inst) == SpvOpLoad ? built_in_of(m, pointer_origin(m, word(inst, LOAD_POINTER)))
                                 : NO_BUILT_IN;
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
        if (op(def(m, word(name, NAME_TARGET))) == SpvOpFunction)
            id_set(&s->names, word(name, NAME_TARGET), offset_of(m, name));
    }
    s->has_names = true;
    return &s->names;
}

const char *name_of(Module *m, Id function)
{
    Symbols *s = symbols(m);
    uint32_t offset;
    if ((offset = id_get(&s->entry_points, function)))
        return string_at(m, inst_at(m, offset), ENTRY_POINT_NAME);
    if ((offset = id_get(&s->linkages, function)))
        return string_at(m, inst_at(m, offset), DECORATE_OPERAND);
    offset = id_get(function_names(m), function);
    return offset ? string_at(m, inst_at(m, offset), NAME_NAME) : "";
}
