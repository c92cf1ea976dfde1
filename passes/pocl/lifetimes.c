#include "pocl/lifetimes.h"
#include "analysis/calls.h"
#include "analysis/cfg.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "ir/types.h"

#define ANYWHERE UINT32_MAX

/* A place in a block, on the way backwards through it. */
typedef struct Place {
    Memory read_ahead;                   /* before the next barrier */
    uint32_t next_write[ANY_MEMORY + 1]; /* by the Memory that it may change */
} Place;

bool reads_through_pointer(const Module *m, const Inst *inst)
{
    int instruction = opencl_op(m, inst);
    return arg_count(inst) > 3 &&
           (instruction == OpenCLstd_Vloadn || instruction == OpenCLstd_Vload_half ||
            instruction == OpenCLstd_Vload_halfn || instruction == OpenCLstd_Vloada_halfn);
}

Lifetimes lifetimes_create(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    Lifetimes lifetimes = {m, PRIVATE_MEMORY, .ends = empty, .used_up = empty};
    IdMap no_alias = find_decorated(m, &m->scratch, SpvDecorationFuncParamAttr,
                                    SpvFunctionParameterAttributeNoAlias);
    IdMap restricted = find_decorated(m, &m->scratch, SpvDecorationRestrict, ANY_VALUE);
    FOR_EACH_OP (parameter, m, SpvOpFunctionParameter) {
        if (id_get(&no_alias, parameter->id) || id_get(&restricted, parameter->id))
            lifetimes.unfenced |= memory_behind(m, parameter->id);
    }
    return lifetimes;
}

static Memory memory_read(Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpLoad)
        return memory_behind(m, word(inst, LOAD_POINTER));
    if (op(inst) == SpvOpExtInst)
        return reads_through_pointer(m, inst) ? memory_behind(m, inst->arg[3]) : 0;
    bool is_return_to_caller = is_return(inst) && !is_kernel(m, function_of(m, inst));
    return is_a(inst, OP_COPY) || op(inst) == SpvOpFunctionCall || is_return_to_caller ? ANY_MEMORY
                                                                                       : 0;
}

/* By block: what may be read from its start on, before the next barrier. */
static const Memory *find_reads_ahead(Module *m, const Cfg *cfg)
{
    Memory *reads = NEW(&m->scratch, Memory, cfg->count);
    bool *has_barrier = NEW(&m->scratch, bool, cfg->count);
    bool *marks = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
            has_barrier[block] |= op(inst) == SpvOpControlBarrier;
            reads[block] |= has_barrier[block] ? 0 : memory_read(m, inst);
        }
    }
    for (Memory memory = LOCAL_MEMORY; memory <= GLOBAL_MEMORY; memory <<= 1) {
        for (uint32_t block = 0; block < cfg->count; block++)
            marks[block] = reads[block] & memory;
        spread_marks(m, cfg, marks, has_barrier, BACKWARDS);
        for (uint32_t block = 0; block < cfg->count; block++)
            reads[block] |= marks[block] ? memory : 0;
    }
    return reads;
}

static bool is_shared_load(Module *m, Id value)
{
    const Inst *load = def(m, value);
    Memory memory = op(load) == SpvOpLoad ? memory_behind(m, word(load, LOAD_POINTER)) : 0;
    return memory == LOCAL_MEMORY || memory == GLOBAL_MEMORY;
}

/* PoCL repeats no operand of a call, and no constant can turn up to simplify this one. Only a load
 * itself is safe so: the optimizer may move whatever lies between them past a barrier. */
static bool is_product_of_loads(Module *m, const Inst *inst)
{
    int instruction = opencl_op(m, inst);
    return (instruction == OpenCLstd_Fma || instruction == OpenCLstd_Mad) && arg_count(inst) == 5 &&
           is_shared_load(m, inst->arg[2]) && is_shared_load(m, inst->arg[3]);
}

static void extend(Lifetimes *l, const Inst *user, uint32_t index, uint32_t end)
{
    const Inst *value = def(l->m, word(user, index));
    if (!is_inside(l->function, value) || !has_typed_result(value) ||
        word_kind(l->m, user, index) == WORD_LITERAL)
        return;
    l->is_misordered |= value > user && op(user) != SpvOpPhi;
    if (end > id_get(&l->ends, value->id))
        id_set(&l->ends, value->id, end);
}

/* The optimizer may give a stored value to a later load. */
static void note_store(Lifetimes *l, const Place *place, const Inst *store)
{
    Id pointer = word(store, STORE_POINTER);
    bool is_forwarded = memory_behind(l->m, pointer) & (place->read_ahead | l->unfenced);
    extend(l, store, STORE_POINTER, offset_of(l->m, store));
    extend(l, store, STORE_OBJECT, is_forwarded ? ANYWHERE : offset_of(l->m, store));
}

/* It may also turn a branch into a selection. */
static void note_uses(Lifetimes *l, const Inst *user)
{
    Module *m = l->m;
    bool only_computes = (is_a(user, OP_PURE) && op(user) != SpvOpPhi) || op(user) == SpvOpLoad ||
                         (opencl_op(m, user) != NOT_OPENCL && !memory_written(m, user));
    uint32_t end = only_computes ? id_get(&l->ends, user->id) : is_inert(m, user) ? 0 : ANYWHERE;
    uint32_t first = is_product_of_loads(m, user) ? EXT_INST_OPERAND_1 + 2 : first_operand(user);
    for (uint32_t i = first; end && i < word_count(user); i++)
        extend(l, user, i, end);
}

static void step_back_over(Module *m, Place *place, const Inst *inst)
{
    Memory written = may_wait(m, inst) ? ANY_MEMORY : memory_written(m, inst);
    for (Memory memory = 0; written && memory <= ANY_MEMORY; memory++) {
        if (memory & written)
            place->next_write[memory] = offset_of(m, inst);
    }
    place->read_ahead =
        op(inst) == SpvOpControlBarrier ? 0 : place->read_ahead | memory_read(m, inst);
}

/* PoCL may put a barrier of its own at the end of any block. */
static Place end_of_block(const Module *m, const Block *block, const Memory *reads_ahead)
{
    Place place = {0};
    FOR_EACH (uint32_t, next, block->successors)
        place.read_ahead |= reads_ahead[*next];
    for (Memory memory = 0; memory <= ANY_MEMORY; memory++)
        place.next_write[memory] = offset_of(m, block->terminator);
    return place;
}

static void find_lifetimes(Lifetimes *l, const Function *function)
{
    Module *m = l->m;
    const Cfg *cfg = cfg_of(m, function);
    const Memory *reads_ahead = find_reads_ahead(m, cfg);
    l->function = function;
    l->is_misordered = false;
    FOR_EACH (Block, block, *cfg) {
        for (const Inst *phi = next_phi(m, block->label); phi; phi = next_phi(m, phi))
            note_uses(l, phi);
    }

    Numbers ahead = {0};
    for (uint32_t number = cfg->count; number--;) {
        Place place = end_of_block(m, &cfg->items[number], reads_ahead);
        FOR_EACH_IN_BLOCK (inst, &cfg->items[number])
            PUSH(&m->scratch, ahead, offset_of(m, inst));
        while (ahead.count) {
            const Inst *inst = inst_at(m, POP(ahead));
            if ((op(inst) == SpvOpLoad || reads_through_pointer(m, inst)) &&
                id_get(&l->ends, inst->id) <= place.next_write[memory_read(m, inst)])
                id_set(&l->used_up, inst->id, true);
            if (op(inst) == SpvOpStore)
                note_store(l, &place, inst);
            else
                note_uses(l, inst);
            step_back_over(m, &place, inst);
        }
    }
}

bool is_used_up(Lifetimes *l, const Function *function, const Inst *read)
{
    if (l->function != function)
        find_lifetimes(l, function);
    return !l->is_misordered && has_typed_result(read) && id_get(&l->used_up, read->id);
}
