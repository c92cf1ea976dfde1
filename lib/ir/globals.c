#include "ir/globals.h"
#include "ir/features.h"
#include "ir/operands.h"

#include <string.h>

enum { SEARCHES_BEFORE_HASHING = 48 };

typedef struct Globals {
    Cursor cursor, decorations;
    const Inst *end_of_names;
    HashMap by_content;
    HashMap variables; /* by initializer */
    HashMap searches;  /* how many, by opcode */
} Globals;

static Globals *globals(Module *m)
{
    if (!m->cache.globals) {
        m->cache.globals = NEW(&m->version_arena, Globals, 1);
        m->cache.globals->cursor = (Cursor){.offset = end_of_globals(m), .rank = RANK_BEFORE};
    }
    return m->cache.globals;
}

/* An instruction apart from its result id. */
typedef struct Content {
    uint32_t opcode;
    Id type; /* 0 for a type declaration */
    const uint32_t *operands;
    uint32_t count;
} Content;

static Content content_of(const Inst *inst)
{
    uint32_t skipped = opcode_info(op(inst))->result_at + 1U;
    return (Content){op(inst), has_typed_result(inst) ? inst->type : 0, words_of(inst) + skipped,
                     word_count(inst) - skipped};
}

static bool same_content(Content a, Content b)
{
    bool is_same = a.opcode == b.opcode && a.type == b.type && a.count == b.count;
    for (uint32_t i = 0; is_same && i < a.count; i++)
        is_same = a.operands[i] == b.operands[i];
    return is_same;
}

/* The key under which the content is, or would be, in the table. */
static uint64_t key_of(Module *m, Content content)
{
    uint64_t key = pair_key(content.opcode, content.type);
    for (uint32_t i = 0; i < content.count; i++)
        key = scramble(key) + content.operands[i];
    for (Id id; (id = hash_get(&globals(m)->by_content, key)); key = scramble(key + 1)) {
        if (same_content(content_of(def(m, id)), content))
            break;
    }
    return key;
}

static Id add_global(Module *m, Content content)
{
    uint32_t result_at = opcode_info(content.opcode)->result_at;
    ASSERT(result_at == (content.type ? 2 : 1));
    uint32_t *words =
        insert_at(m, &globals(m)->cursor, content.opcode, result_at + 1 + content.count);
    words[1] = content.type;
    words[result_at] = new_id(m);
    for (uint32_t i = 0; i < content.count; i++)
        words[result_at + 1 + i] = content.operands[i];
    define(m, words[result_at], words);
    return words[result_at];
}

static bool is_global(Module *m, const Inst *inst)
{
    return offset_of(m, inst) < globals(m)->cursor.offset;
}

static Id search_globals(Module *m, Content wanted)
{
    uint32_t result_at = opcode_info(wanted.opcode)->result_at;
    uint32_t last = wanted.count ? wanted.operands[wanted.count - 1] : 0;
    FOR_EACH_OP (inst, m, wanted.opcode) {
        if (wanted.count && word(inst, word_count(inst) - 1) != last)
            continue;
        if (!is_global(m, inst))
            break;
        if (same_content(content_of(inst), wanted))
            return word(inst, result_at);
    }
    return 0;
}

static void hash_globals(Module *m, uint32_t opcode)
{
    HashMap *known = &globals(m)->by_content;
    FOR_EACH_OP (inst, m, opcode) {
        uint64_t key = key_of(m, content_of(inst));
        if (is_global(m, inst) && !hash_get(known, key))
            hash_set(&m->version_arena, known, key, word(inst, opcode_info(opcode)->result_at));
    }
}

/* Most rewrites need a few globals, and a search is cheaper than a table of them all. */
static Id intern(Module *m, Content content)
{
    Globals *g = globals(m);
    uint64_t key = key_of(m, content);
    Id id = hash_get(&g->by_content, key);
    if (id)
        return id;
    uint32_t searches = hash_get(&g->searches, content.opcode) + 1;
    hash_set(&m->version_arena, &g->searches, content.opcode, searches);
    id = searches <= SEARCHES_BEFORE_HASHING ? search_globals(m, content) : 0;
    id = id ? id : add_global(m, content);
    hash_set(&m->version_arena, &g->by_content, key, id);
    if (searches == SEARCHES_BEFORE_HASHING)
        hash_globals(m, content.opcode);
    return id;
}

Id declare_global(Module *m, uint32_t opcode, Id type, const uint32_t *operands, uint32_t count)
{
    return intern(m, (Content){opcode, type, operands, count});
}

Id void_type(Module *m)
{
    return intern(m, (Content){.opcode = SpvOpTypeVoid});
}

Id bool_type(Module *m)
{
    return intern(m, (Content){.opcode = SpvOpTypeBool});
}

Id int_type(Module *m, uint32_t width)
{
    if (width == 8 || width == 16 || width == 64) {
        add_capability(m, width == 8    ? SpvCapabilityInt8
                          : width == 16 ? SpvCapabilityInt16
                                        : SpvCapabilityInt64);
    }
    return intern(m, (Content){SpvOpTypeInt, 0, (uint32_t[]){width, 0}, 2});
}

Id float_type(Module *m, uint32_t width)
{
    return intern(m, (Content){SpvOpTypeFloat, 0, &width, 1});
}

Id pointer_type(Module *m, uint32_t storage, Id pointee_type)
{
    return intern(m, (Content){SpvOpTypePointer, 0, (uint32_t[]){storage, pointee_type}, 2});
}

Id function_type(Module *m, const Id *types, uint32_t count)
{
    return intern(m, (Content){SpvOpTypeFunction, 0, types, count});
}

Id new_struct_type(Module *m, Id only_member)
{
    return add_global(m, (Content){SpvOpTypeStruct, 0, &only_member, 1});
}

Id vector_type(Module *m, Id lane, uint32_t count)
{
    return intern(m, (Content){SpvOpTypeVector, 0, (uint32_t[]){lane, count}, 2});
}

Id shaped_like(Module *m, Id shape, Id lane)
{
    return is_vector(m, shape) ? vector_type(m, lane, lane_count(m, shape)) : lane;
}

static Id scalar_constant(Module *m, Id type, uint64_t bits)
{
    uint32_t width = number_width(m, type);
    ASSERT(width);
    bits &= low_bits(width);
    uint32_t count = MIN(literal_words(width), MAX_INST_WORDS);
    uint32_t pair[2], *words = count > 2 ? NEW(&m->scratch, uint32_t, count) : pair;
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return intern(m, (Content){SpvOpConstant, type, words, count});
}

Id constant(Module *m, Id type, uint64_t bits)
{
    Id scalar = scalar_constant(m, lane_type(m, type), bits);
    if (!is_vector(m, type))
        return scalar;
    uint32_t count = MIN(lane_count(m, type), MAX_INST_WORDS);
    Id *lanes = NEW(&m->scratch, Id, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = scalar;
    return intern(m, (Content){SpvOpConstantComposite, type, lanes, count});
}

Id null_constant(Module *m, Id type)
{
    return intern(m, (Content){.opcode = SpvOpConstantNull, .type = type});
}

Id undef(Module *m, Id type)
{
    return intern(m, (Content){.opcode = SpvOpUndef, .type = type});
}

/* Where the names end, and OpModuleProcessed or the annotations start. */
static const Inst *end_of_names(Module *m)
{
    const Inst **end = &globals(m)->end_of_names;
    if (!*end) {
        uint32_t known = MAX(first_link(m, SpvOpMemoryModel), last_link(m, SpvOpName));
        *end = is_global(m, linked_inst(m, known)) ? linked_inst(m, known) : m->memory_model;
        while (offset_of(m, *end) < m->size && is_a(*end, OP_PREAMBLE))
            *end = next_inst(*end);
    }
    return *end;
}

uint32_t *add_decoration(Module *m, Id id, SpvDecoration decoration, uint32_t operands)
{
    Cursor *cursor = &globals(m)->decorations;
    if (!cursor->offset) {
        const Inst *anchor = end_of_names(m);
        while (offset_of(m, anchor) < m->size && op(anchor) == SpvOpModuleProcessed)
            anchor = next_inst(anchor);
        *cursor = (Cursor){.offset = offset_of(m, anchor), .rank = RANK_BEFORE};
    }
    uint32_t *words = insert_at(m, cursor, SpvOpDecorate, DECORATE_DECORATION + 1 + operands);
    words[DECORATE_TARGET] = id;
    words[DECORATE_DECORATION] = decoration;
    return words + DECORATE_DECORATION + 1;
}

Id built_in_variable(Module *m, SpvBuiltIn built_in, Id type)
{
    Id pointer = pointer_type(m, SpvStorageClassInput, type);
    Id variable =
        add_global(m, (Content){SpvOpVariable, pointer, (uint32_t[]){SpvStorageClassInput}, 1});
    *add_decoration(m, variable, SpvDecorationBuiltIn, 1) = built_in;
    add_decoration(m, variable, SpvDecorationConstant, 0);
    return variable;
}

Id new_constant_variable(Module *m, Id value)
{
    Id type = pointer_type(m, SpvStorageClassUniformConstant, type_of(m, value));
    uint32_t operands[] = {SpvStorageClassUniformConstant, value};
    Id variable = add_global(m, (Content){SpvOpVariable, type, operands, 2});
    add_decoration(m, variable, SpvDecorationConstant, 0);
    list_in_interfaces(m, variable);
    return variable;
}

Id constant_variable(Module *m, Id value)
{
    HashMap *variables = &globals(m)->variables;
    if (!hash_get(variables, value))
        hash_set(&m->version_arena, variables, value, new_constant_variable(m, value));
    return hash_get(variables, value);
}

Id opencl_import(Module *m)
{
    if (!is_defined(m, m->opencl_set)) {
        Cursor cursor = {.offset = offset_of(m, m->memory_model), .rank = RANK_AFTER_PREVIOUS};
        uint32_t *words =
            insert_string(m, &cursor, SpvOpExtInstImport, EXT_INST_IMPORT_NAME, "OpenCL.std", "");
        m->opencl_set = words[EXT_INST_IMPORT_RESULT] = new_id(m);
        define(m, m->opencl_set, words);
    }
    return m->opencl_set;
}

void add_name(Module *m, Id id, const char *base, const char *suffix)
{
    Cursor cursor = {.offset = offset_of(m, end_of_names(m)), .rank = RANK_AFTER_PREVIOUS};
    insert_string(m, &cursor, SpvOpName, NAME_NAME, base, suffix)[NAME_TARGET] = id;
}
