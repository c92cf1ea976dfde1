#include "intel_cpu/variance.h"
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "ir/operands.h"
#include "transform/hide.h"

enum { MAX_DEPTH = 31 }; /* deeper loops count as one */

static uint32_t depth_bit(const Loop *loop)
{
    return UINT32_C(1) << (loop ? MIN(loop->depth, MAX_DEPTH) : 0);
}

static uint32_t bits_down_to(const Loop *loop)
{
    return depth_bit(loop) | (depth_bit(loop) - 1);
}

/* What is left in `loop` of a value's bits: those of the loops that are around both. */
static uint32_t depths_seen_from(const Variance *v, const Function *function, const Loop *loop,
                                 Id value)
{
    uint32_t depths = id_get(&v->depths, value);
    if (!depths)
        return 0;
    const Cfg *cfg = cfg_of(v->m, function);
    uint32_t block = block_of(cfg, def(v->m, value));
    for (int step = 0; !loop_contains(cfg->loops, loop, block); step++)
        loop = step < MAX_DEPTH ? loop->parent : NULL;
    return depths & bits_down_to(loop);
}

bool may_be_invariant(const Variance *v, const Function *function, const Loop *loop, Id value)
{
    return (loop || id_get(&v->runs_in_a_loop, function->begin->id)) &&
           !(depths_seen_from(v, function, loop, value) & depth_bit(loop));
}

bool may_iterate(const Variance *v, const Function *function)
{
    return may_run(v->m, function) &&
           (may_loop(v->m, function) || id_get(&v->runs_in_a_loop, function->begin->id));
}

typedef struct Walk {
    Variance *v;
    const Function *function;
    Cfg *cfg;

    /* By pointer. */
    IdMap only_value;  /* that is stored through it, or SEVERAL */
    IdMap only_loop;   /* that has such stores, as its header plus 1, or SEVERAL */
    HashMap is_stored; /* with the header of the innermost loop */
} Walk;

enum { SEVERAL = MAX_MODULE_WORDS };

static void note_only(IdMap *map, Id pointer, uint32_t value)
{
    uint32_t known = id_get(map, pointer);
    id_set(map, pointer, known && known != value ? SEVERAL : value);
}

static void note_store(Walk *w, const Inst *store, const Loop *loop)
{
    Id pointer = word(store, STORE_POINTER);
    if (!is_inside(w->function, def(w->v->m, pointer)))
        return;
    note_only(&w->only_value, pointer, word(store, STORE_OBJECT));
    if (loop) {
        note_only(&w->only_loop, pointer, loop->header + 1);
        hash_set(&w->v->m->scratch, &w->is_stored, pair_key(pointer, loop->header), true);
    }
}

/* A variable that an outer loop sets anew may start each run of the inner one the same. */
static uint32_t depths_of_memory(const Walk *w, const Loop *loop, Id pointer)
{
    Id value = id_get(&w->only_value, pointer);
    if (value != SEVERAL)
        return depths_seen_from(w->v, w->function, loop, value);
    if (!loop || !hash_get(&w->is_stored, pair_key(pointer, loop->header)))
        return 0;
    return id_get(&w->only_loop, pointer) == SEVERAL ? depth_bit(loop)
                                                     : bits_down_to(loop) & ~depth_bit(NULL);
}

static uint32_t depths_of_phi(const Walk *w, uint32_t block)
{
    const Loop *loop = w->cfg->loops->innermost[block];
    if (is_loop_header(w->cfg->loops, block))
        return depth_bit(loop);
    uint32_t above = dominator_tree(w->v->m, w->cfg, FORWARDS)->parent[block];
    if (above == w->cfg->count || !forks(&w->cfg->items[above]))
        return 0;
    return depths_seen_from(w->v, w->function, loop, test_of(&w->cfg->items[above]));
}

static uint32_t depths_of(const Walk *w, uint32_t block, const Inst *inst)
{
    Module *m = w->v->m;
    const Loop *loop = w->cfg->loops->innermost[block];
    bool has_effect =
        op(inst) != SpvOpFunctionCall && op(inst) != SpvOpExtInst && memory_written(m, inst);
    if (is_volatile_load(inst) || has_effect)
        return bits_down_to(loop);
    uint32_t depths = op(inst) == SpvOpPhi    ? depths_of_phi(w, block)
                      : op(inst) == SpvOpLoad ? depths_of_memory(w, loop, word(inst, LOAD_POINTER))
                                              : 0;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        if (id_get(&w->v->depths, word(inst, i)) && word_kind(m, inst, i) == WORD_ID)
            depths |= depths_seen_from(w->v, w->function, loop, word(inst, i));
    }
    return depths;
}

static void walk_function(Walk *w, const Function *function)
{
    Module *m = w->v->m;
    w->function = function;
    w->cfg = cfg_of(m, function);
    const LoopTree *loops = loop_tree(m, w->cfg);
    for (uint32_t block = 0; block < w->cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &w->cfg->items[block]) {
            if (op(inst) == SpvOpStore)
                note_store(w, inst, loops->innermost[block]);
        }
    }
    bool runs_in_a_loop = id_get(&w->v->runs_in_a_loop, function->begin->id);
    for (uint32_t block = 0; block < w->cfg->count; block++) {
        if (!runs_in_a_loop && !loops->innermost[block])
            continue;
        FOR_EACH_IN_BLOCK (inst, &w->cfg->items[block]) {
            uint32_t depths = has_typed_result(inst) ? depths_of(w, block, inst) : 0;
            if (depths)
                id_set(&w->v->depths, inst->id, depths);
        }
    }
}

/* A parameter changes in the caller's loop if its argument does at each call in one. */
static void note_calls_in_loops(Variance *v, const Function *function)
{
    Module *m = v->m;
    uint64_t changing = UINT64_MAX; /* by position */
    if (is_dont_inline(function))
        return;
    FOR_EACH_LISTED (offset, callers(m), function->begin->id) {
        const Inst *call = inst_at(m, offset);
        const Function *caller = function_of(m, call);
        if (!may_iterate(v, caller))
            continue;
        Cfg *cfg = cfg_of(m, caller);
        const Loop *loop = loop_tree(m, cfg)->innermost[block_of(cfg, call)];
        if (may_be_invariant(v, caller, loop, 0))
            id_set(&v->runs_in_a_loop, function->begin->id, true);
        for (uint32_t i = 1; i < MIN(arg_count(call), 65); i++)
            changing &= ~((uint64_t)may_be_invariant(v, caller, loop, call->arg[i]) << (i - 1));
    }
    for (const Inst *inst = next_inst(function->begin); inst != function->entry;
         inst = next_inst(inst)) {
        if (op(inst) == SpvOpFunctionParameter) {
            id_set(&v->depths, inst->id, changing & 1 ? depth_bit(NULL) : 0);
            changing >>= 1;
        }
    }
}

Variance find_variance(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    Variance v = {m, empty, empty};
    Walk w = {&v, .only_value = empty, .only_loop = empty};
    for (Numbers order = callees_first(m); order.count;) {
        const Function *function = &m->functions.items[POP(order)];
        if (function->entry && has_role(m, function, CALLED))
            note_calls_in_loops(&v, function);
        if (may_iterate(&v, function))
            walk_function(&w, function);
    }
    return v;
}

/* A number that each call in a loop gives another value, or 0. */
static Id changing_parameter(const Variance *v, const Function *function)
{
    const Module *m = v->m;
    for (const Inst *inst = next_inst(function->begin); inst != function->entry;
         inst = next_inst(inst)) {
        if (op(inst) == SpvOpFunctionParameter && id_get(&v->depths, inst->id) &&
            is_opencl_number(m, inst->type) && !is_vector(m, inst->type))
            return inst->id;
    }
    return 0;
}

static Id zero_that_changes_with(Module *m, Id number)
{
    Id type = type_of(m, number);
    Id bits = bitcast(m, int_type(m, number_width(m, type)), number);
    return binary(m, SpvOpBitwiseAnd, resize_unsigned(m, bits, 32), opaque_zero(m));
}

/* A doubling costs next to nothing, but a variable starts anew with each call. A volatile load is
 * repeated for each lane. */
Id changing_zero(const Variance *v, const Function *function)
{
    Module *m = v->m;
    Id type = int_type(m, 32);
    if (id_get(&v->runs_in_a_loop, function->begin->id)) {
        Id parameter = may_loop(m, function) ? 0 : changing_parameter(v, function);
        return parameter ? zero_that_changes_with(m, parameter)
                         : load_hidden(m, constant(m, type, 0));
    }
    if (!may_loop(m, function))
        return opaque_zero(m);

    Cursor here = edits(m)->cursor;
    Id variable = local_variable(m, function, type);
    cursor_at_prologue(m, function);
    EMIT_STATEMENT(m, SpvOpStore, variable, opaque_zero(m));
    edits(m)->cursor = here;
    Id zero = EMIT(m, SpvOpLoad, type, variable);
    EMIT_STATEMENT(m, SpvOpStore, variable, binary(m, SpvOpIAdd, zero, zero));
    return zero;
}
