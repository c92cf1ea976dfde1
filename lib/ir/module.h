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
    uint32_t *owned_words; /* `words`, unless those are the caller's */
    bool changed;

    Id bound; /* grows as the builder makes ids */
    Id first_new_id;
    uint32_t *def_offsets;         /* by id, below the first new one */
    VECTOR(const Inst *) new_defs; /* by id, from there on */
    Link *links; /* first a head for each core opcode, and one for all the others */
    uint32_t link_capacity;
    VECTOR(Function) functions;
    const Function *recent_function;
    const Inst *memory_model;
    uint32_t pointer_width;
    Id opencl_set;

    Arena version_arena; /* lives until the next version is written */
    Arena edit_arena;    /* lives until that is indexed */
    Arena scratch;       /* lives until the pass ends */

    /* Made on demand, for one version. */
    struct {
        struct Edits *edits;
        struct Globals *globals;
        struct Layouts *layouts;
        struct Symbols *symbols;
        struct Calls *calls;
        struct Stores *stores;
        struct Places *places;
        struct Graphs *graphs;
        struct LoopSpan *loop_spans;
        struct Flow *variation;
        struct Lockstep *lockstep;
        IdMap *origins;
        IdMap *waiting;
        IdMap *divided;
        IdMap *in_memory;
        IdMap *unreadable_mentions;
        HashMap hidden_constants, built_ins;
        uint64_t decoration_bits;
    } cache;
} Module;

void module_init(Module *m, Failure *failure, struct Report *report);
void module_free(Module *m);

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

static inline const Inst *next_inst(const Inst *inst)
{
    return (const Inst *)(words_of(inst) + word_count(inst));
}

static inline bool has_typed_result(const Inst *inst)
{
    return opcode_info(op(inst))->result_at == 2;
}

static inline bool is_volatile_load(const Inst *inst)
{
    return op(inst) == SpvOpLoad && arg_count(inst) > 1 &&
           inst->arg[1] & SpvMemoryAccessVolatileMask;
}

static inline const Inst *inst_at(const Module *m, uint32_t offset)
{
    return (const Inst *)(m->words + offset);
}

static inline uint32_t offset_of(const Module *m, const Inst *inst)
{
    return (uint32_t)(words_of(inst) - m->words);
}

extern const uint32_t undefined_inst[4];

/* The instruction that defines `id`, or an OpNop. Any number is safe to ask about. */
static inline const Inst *def(const Module *m, Id id)
{
    if (id < m->first_new_id && m->def_offsets[id])
        return inst_at(m, m->def_offsets[id]);
    uint32_t index = id - m->first_new_id;
    return index < m->new_defs.count ? m->new_defs.items[index] : (const Inst *)undefined_inst;
}

static inline bool is_defined(const Module *m, Id id)
{
    return op(def(m, id)) != SpvOpNop;
}

/* The string that starts at word `index`. */
const char *string_at(const Module *m, const Inst *inst, uint32_t index);

_Noreturn void malformed(const Module *m, const Inst *inst, const char *problem);

/* ---- Extended instructions ---- */

enum { NOT_OPENCL = -1 };

const char *set_name(const Module *m, Id set);
bool is_debug_set(const Module *m, Id set);
bool is_non_semantic_set(const Module *m, Id set);

/* Line information, debug information and other remarks: nothing that runs. */
static inline bool is_remark(const Module *m, const Inst *inst)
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

static inline uint32_t first_link(const Module *m, uint32_t opcode)
{
    return m->links[opcode].next;
}

static inline bool has_op(const Module *m, uint32_t opcode)
{
    return first_link(m, opcode) != 0;
}

static inline const Inst *linked_inst(const Module *m, uint32_t link)
{
    return inst_at(m, m->links[link].offset);
}

static inline const Inst *follow_link(const Module *m, uint32_t *link)
{
    if (!*link)
        return NULL;
    Link here = m->links[*link];
    *link = here.next;
    return inst_at(m, here.offset);
}

/* As an opcode below, selects every instruction from an extension. */
enum { VENDOR_OPS = CORE_OPCODES };

/* Every instruction with one opcode, in module order. The outer loop only declares the link. */
#define FOR_EACH_OP(inst, m, opcode)                                                 \
    for (uint32_t inst##_link = first_link(m, opcode); inst##_link; inst##_link = 0) \
        for (const Inst *(inst); ((inst) = follow_link(m, &inst##_link));)

#define FOR_EACH_FUNCTION(function, m) FOR_EACH (const Function, function, (m)->functions)

/* The parameters and body of a function. */
#define FOR_EACH_INST(inst, function)                                                  \
    for (const Inst *(inst) = next_inst((function)->begin); (inst) != (function)->end; \
         (inst) = next_inst(inst))

const Function *search_functions(Module *m, const Inst *inst);

/* The function around an instruction of this version, or null. Walks ask about one many times. */
static inline const Function *find_function(Module *m, const Inst *inst)
{
    const Function *recent = m->recent_function;
    return recent && inst >= recent->begin && inst <= recent->end ? recent
                                                                  : search_functions(m, inst);
}

/* The same for an instruction that must be in one. */
static inline const Function *function_of(Module *m, const Inst *inst)
{
    const Function *function = find_function(m, inst);
    if (!function)
        malformed(m, inst, "is outside any function");
    return function;
}

static inline uint32_t function_index(const Module *m, const Function *function)
{
    return (uint32_t)(function - m->functions.items);
}

static inline IdMap id_map(const Module *m, Arena *arena)
{
    return (IdMap){.arena = arena, .expected_ids = m->bound + m->bound / 16 + 16};
}

/* One of the maps in `m->cache`, made if it is not there yet. */
IdMap *cached_id_map(Module *m, IdMap **slot);

#endif
