/* A module is its words and an index over them. The words never change under a pass: it records
 * edits, and commit() writes and indexes the next version. So no analysis is ever stale. */
#ifndef SPVL_MODULE_H
#define SPVL_MODULE_H

#include "ir/containers.h"
#include "ir/grammar.h"

enum {
    HEADER_WORDS = 5,
    VERSION_WORD = 1,
    BOUND_WORD = 3,
    VERSION_1_4 = 0x10400,

    MAX_MODULE_WORDS = 64 << 20,
    MAX_ID_BOUND = 4194303, /* the specification's universal limit */
    MAX_INST_WORDS = 65535
};

typedef uint32_t Id;

/* A view of an instruction's words. The fields after `head` suit one that has a typed result;
 * word() reads any other. */
typedef struct Inst {
    uint32_t head;
    Id type;
    Id id;
    uint32_t arg[];
} Inst;

typedef struct Function {
    const Inst *begin; /* OpFunction */
    const Inst *entry; /* the first OpLabel, or null in a declaration */
    const Inst *end;   /* OpFunctionEnd */
    uint32_t entry_link, end_link;
} Function;

/* An instruction's place in the list of those with its opcode. Links lie in module order. */
typedef struct Link {
    uint32_t offset, next;
} Link;

typedef struct Module {
    Failure *failure;
    struct Report *report;

    const uint32_t *words;
    uint32_t size;
    uint32_t input_size;
    uint32_t *owned_words; /* `words`, or null while those are the caller's */
    size_t owned_capacity;
    bool changed;

    Id bound; /* grows as the builder makes ids */
    Id first_new_id;
    const Inst **defs; /* by id */
    uint32_t def_capacity;
    Link *links; /* first a head for each core opcode, and one for all the others */
    uint32_t link_count;
    VECTOR(Function) functions;
    const Function *recent_function;
    const Inst *memory_model;
    uint32_t pointer_width;
    Id opencl_set;

    void *workspace;     /* the home of both arenas */
    Arena version_arena; /* lives until the next version is indexed */
    Arena scratch;       /* lives until the pass ends */

    /* Made on demand, for one version. */
    struct {
        struct Edits *edits;
        struct Globals *globals;
        struct Layouts *layouts;
        struct Decorations *decorations;
        struct Symbols *symbols;
        IdLists *callers;
        uint8_t *roles;
        struct Stores *stores;
        struct Places *places;
        struct Cfg *graphs;
        bool *may_loop;
        struct Uniformity *uniformity;
        IdMap *positions;
        IdMap *origins;
        IdMap *waiting;
        IdMap *branching;
        IdMap *in_memory;
        IdMap *unreadable_mentions;
        HashMap hidden_constants;
        Id *built_ins;
        HashMap slots;
        VECTOR(void *) slot_values;
    } cache;
} Module;

/* Once `size` is known. */
void make_arenas(Module *m);
void module_free(Module *m);

/* `owned_words`, copied from the caller's if there are none yet. */
uint32_t *own_words(Module *m);

/* ---- Instructions ---- */

static inline uint32_t op(const Inst *inst)
{
    return inst->head & SpvOpCodeMask;
}

static inline uint32_t word_count(const Inst *inst)
{
    return inst->head >> SpvWordCountShift;
}

static inline uint32_t arg_count(const Inst *inst)
{
    return word_count(inst) - 3;
}

static inline const uint32_t *words_of(const Inst *inst)
{
    return (const uint32_t *)inst;
}

static inline uint32_t word(const Inst *inst, uint32_t index)
{
    return words_of(inst)[index];
}

/* 0 if the instruction ends before it. */
static inline uint32_t optional_word(const Inst *inst, uint32_t index)
{
    return index < word_count(inst) ? word(inst, index) : 0;
}

static inline const Inst *next_inst(const Inst *inst)
{
    return (const Inst *)(words_of(inst) + word_count(inst));
}

/* In any of `classes`. */
static inline bool is_a(const Inst *inst, uint32_t classes)
{
    return opcode_info(op(inst))->classes & classes;
}

static inline bool has_typed_result(const Inst *inst)
{
    return opcode_info(op(inst))->result_at == 2;
}

static inline bool is_volatile_load(const Inst *inst)
{
    return op(inst) == SpvOpLoad &&
           optional_word(inst, LOAD_MEMORY_ACCESS) & SpvMemoryAccessVolatileMask;
}

static inline bool is_volatile_store(const Inst *inst)
{
    return op(inst) == SpvOpStore &&
           optional_word(inst, STORE_MEMORY_ACCESS) & SpvMemoryAccessVolatileMask;
}

static inline const Inst *inst_at(const Module *m, uint32_t offset)
{
    return (const Inst *)(m->words + offset);
}

static inline uint32_t offset_of(const Module *m, const Inst *inst)
{
    return (uint32_t)(words_of(inst) - m->words);
}

extern const uint32_t nop_words[4];
#define UNDEFINED ((const Inst *)nop_words)

/* The instruction that defines `id`, or an OpNop. Any number is safe to ask about. */
static inline const Inst *def(const Module *m, Id id)
{
    return id < m->bound ? m->defs[id] : UNDEFINED;
}

/* Moves `defs` to a table with room for more ids, keeping the first `count`. */
void reserve_defs(Module *m, uint32_t count, uint32_t capacity);

static inline bool is_defined(const Module *m, Id id)
{
    return def(m, id) != UNDEFINED;
}

/* The string that starts at word `index`. */
const char *string_at(const Module *m, const Inst *inst, uint32_t index);

_Noreturn void malformed(const Module *m, const Inst *inst, const char *problem);

/* ---- Extended instructions ---- */

enum { NOT_OPENCL = -1 };

const char *set_name(const Module *m, Id set);
bool is_debug_set(const Module *m, Id set);
bool is_non_semantic_set(const Module *m, Id set);

/* Lines, debug information and the like: nothing that runs. */
static inline bool is_inert(const Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpExtInst && inst->arg[0] != m->opencl_set)
        return is_debug_set(m, inst->arg[0]) || is_non_semantic_set(m, inst->arg[0]);
    return op(inst) == SpvOpLine || op(inst) == SpvOpNoLine || op(inst) == SpvOpNop;
}

/* Which OpenCL.std instruction this is. Its operands start at arg[2], and it has at least one. */
static inline int opencl_op(const Module *m, const Inst *inst)
{
    bool is_opencl = op(inst) == SpvOpExtInst && inst->arg[0] == m->opencl_set;
    return is_opencl && arg_count(inst) > 2 ? (int)inst->arg[1] : NOT_OPENCL;
}

/* ---- Walking ---- */

/* As an opcode below, selects every instruction from an extension. Those share one list. */
enum { VENDOR_OPS = CORE_OPCODES, FIRST_LINK };

/* From `link` on in that list, the first with the opcode. */
uint32_t find_vendor_link(const Module *m, uint32_t link, uint32_t opcode);

static inline uint32_t next_link(const Module *m, uint32_t link, uint32_t opcode)
{
    link = m->links[link].next;
    return opcode <= VENDOR_OPS || !link ? link : find_vendor_link(m, link, opcode);
}

static inline uint32_t first_link(const Module *m, uint32_t opcode)
{
    return next_link(m, MIN(opcode, VENDOR_OPS), opcode);
}

/* A list's head holds its last link in place of an offset. For core opcodes. */
static inline uint32_t last_link(const Module *m, uint32_t opcode)
{
    return m->links[opcode].offset;
}

static inline bool has_op(const Module *m, uint32_t opcode)
{
    return first_link(m, opcode) != 0;
}

static inline const Inst *linked_inst(const Module *m, uint32_t link)
{
    return inst_at(m, m->links[link].offset);
}

static inline const Inst *follow_link(const Module *m, uint32_t *link, uint32_t opcode)
{
    if (!*link)
        return NULL;
    const Inst *inst = linked_inst(m, *link);
    *link = next_link(m, *link, opcode);
    return inst;
}

/* The instruction in front of one in a function. */
const Inst *previous_inst(const Module *m, const Inst *inst);

/* Every instruction with one opcode, in module order. The outer loop only declares the link. */
#define FOR_EACH_OP(inst, m, opcode)                                                 \
    for (uint32_t inst##_link = first_link(m, opcode); inst##_link; inst##_link = 0) \
        for (const Inst *(inst); ((inst) = follow_link(m, &inst##_link, opcode));)

typedef struct ClassWalk {
    const uint16_t *opcodes; /* those that are yet to start; null after the last */
    uint32_t class, link;
} ClassWalk;

ClassWalk walk_class(uint32_t class);
const Inst *next_in_class(const Module *m, ClassWalk *walk);

/* Every instruction of one class, opcode by opcode. */
#define FOR_EACH_IN_CLASS(inst, m, which)                                                     \
    for (ClassWalk inst##_walk = walk_class(which); inst##_walk.class; inst##_walk.class = 0) \
        for (const Inst *(inst); ((inst) = next_in_class(m, &inst##_walk));)

#define FOR_EACH_FUNCTION(function, m) FOR_EACH (const Function, function, (m)->functions)

/* The parameters and body of a function. */
#define FOR_EACH_INST(inst, function)                                                  \
    for (const Inst *(inst) = next_inst((function)->begin); (inst) != (function)->end; \
         (inst) = next_inst(inst))

static inline bool is_inside(const Function *function, const Inst *inst)
{
    uintptr_t begin = (uintptr_t)function->begin;
    return (uintptr_t)inst - begin <= (uintptr_t)function->end - begin;
}

const Function *search_functions(Module *m, const Inst *inst);

/* The function around an instruction of this version, or null. Walks ask about one many times. */
static inline const Function *find_function(Module *m, const Inst *inst)
{
    const Function *recent = m->recent_function;
    return recent && is_inside(recent, inst) ? recent : search_functions(m, inst);
}

/* The same for an instruction that must be in one. */
static inline const Function *function_of(Module *m, const Inst *inst)
{
    const Function *function = find_function(m, inst);
    if (!function)
        malformed(m, inst, "is outside any function");
    return function;
}

static inline const Function *function_named(Module *m, Id id)
{
    return function_of(m, def(m, id));
}

static inline uint32_t function_index(const Module *m, const Function *function)
{
    return (uint32_t)(function - m->functions.items);
}

/* With room for the ids that most rewrites add. */
static inline uint32_t likely_bound(const Module *m)
{
    return m->bound + m->bound / 16 + 128;
}

static inline IdMap id_map(const Module *m, Arena *arena)
{
    return (IdMap){.arena = arena, .expected_ids = likely_bound(m)};
}

/* A place that lives as long as this version, for the analyses that are private to some passes.
 * `key` is the address of a static object of theirs. */
static inline void **cache_slot(Module *m, const void *key)
{
    if (!hash_get(&m->cache.slots, (uintptr_t)key)) {
        PUSH(&m->version_arena, m->cache.slot_values, NULL);
        hash_set(&m->version_arena, &m->cache.slots, (uintptr_t)key, m->cache.slot_values.count);
    }
    return &m->cache.slot_values.items[hash_get(&m->cache.slots, (uintptr_t)key) - 1];
}

/* One of the maps in `m->cache`, made if it is not there yet. */
static inline IdMap *cached_id_map(Module *m, IdMap **slot)
{
    if (!*slot) {
        *slot = arena_alloc(&m->version_arena, sizeof(IdMap));
        **slot = id_map(m, &m->version_arena);
    }
    return *slot;
}

#endif
