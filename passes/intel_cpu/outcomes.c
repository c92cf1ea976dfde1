#include "intel_cpu/outcomes.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/operands.h"
#include "transform/hide.h"

/* Of a search backwards. A step with several ways on counts for more. */
enum { MAX_STEPS = 64, FORK_COST = 16 };

Outcomes outcomes_create(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    return (Outcomes){m, .is_from_choice = empty, .is_exposed = empty};
}

/* Its result varies with each operand, unless another one is zero. */
static bool is_mixing(const Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpBitwiseXor:
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
        return true;
    default:
        return opencl_op(m, inst) == OpenCLstd_Fma || opencl_op(m, inst) == OpenCLstd_Mad;
    }
}

/* The words that a value varies with, whatever else holds. */
static Span varying_operands(Module *m, const Inst *inst)
{
    uint32_t first = op(inst) == SpvOpExtInst ? EXT_INST_OPERAND_1 : first_operand(inst);
    bool is_shared_load =
        op(inst) == SpvOpLoad && !(memory_behind(m, word(inst, LOAD_POINTER)) & PRIVATE_MEMORY);
    bool is_step = op(inst) == SpvOpPtrAccessChain || op(inst) == SpvOpInBoundsPtrAccessChain;
    bool is_conversion =
        op(inst) == SpvOpSConvert || op(inst) == SpvOpUConvert || op(inst) == SpvOpBitcast;
    bool is_hidden =
        opencl_op(m, inst) == OpenCLstd_UMin && is_opaque_ones(m, optional_word(inst, first + 1));
    uint32_t count =
        is_mixing(m, inst) || is_step ? 3 : is_shared_load || is_conversion || is_hidden;
    return (Span){first, MIN(word_count(inst), first + count), 1};
}

static bool is_in_loop(Module *m, const Function *function, const Inst *inst)
{
    const Cfg *cfg = cfg_of(m, function);
    return cfg->loops->innermost[block_of(cfg, inst)];
}

/* What is computed outside all loops is the same on both sides of an unswitched one. */
static bool stays_divergent(Module *m, const Function *function, Id value, int steps)
{
    const Inst *inst = def(m, value);
    if (!is_inside(function, inst) || inst < function->entry || !has_typed_result(inst))
        return false;
    if (!is_in_loop(m, function, inst))
        return is_visibly_divergent(m, value);
    Span operands = varying_operands(m, inst);
    int cost = operands.end - operands.at > 1 ? FORK_COST : 1;
    FOR_EACH_IN_SPAN (operand, operands) {
        if (steps > 0 && stays_divergent(m, function, word(inst, operand.at), steps - cost))
            return true;
    }
    return false;
}

/* Whether a select or a phi has only such values to choose from. */
static bool chooses_divergent_values(Module *m, const Function *function, const Inst *inst)
{
    Span values = op(inst) == SpvOpPhi ? (Span){first_operand(inst), word_count(inst), 2}
                                       : (Span){SELECT_OBJECT_1, SELECT_OBJECT_2 + 1, 1};
    FOR_EACH_IN_SPAN (value, values) {
        if (!stays_divergent(m, function, word(inst, value.at), MAX_STEPS))
            return false;
    }
    return true;
}

static bool is_harmless(const Outcomes *o, const Inst *result)
{
    return !id_get(&o->is_exposed, result->id) ||
           chooses_divergent_values(o->m, o->function, result);
}

/* A choice, or what is computed from one inside a loop. */
static bool is_from_choice(Outcomes *o, const Function *function, const Inst *inst)
{
    const Cfg *cfg = cfg_of(o->m, function);
    if (op(inst) == SpvOpSelect || op(inst) == SpvOpPhi)
        return op(inst) == SpvOpSelect || !is_loop_header(cfg->loops, block_of(cfg, inst));
    FOR_EACH_IN_SPAN (operand, varying_operands(o->m, inst)) {
        if (id_get(&o->is_from_choice, word(inst, operand.at)))
            return is_in_loop(o->m, function, inst);
    }
    return false;
}

static void expose_operands(Outcomes *o, const Inst *user)
{
    for (uint32_t i = first_operand(user); i < word_count(user); i++) {
        if (word_kind(o->m, user, i) != WORD_LITERAL)
            id_set(&o->is_exposed, word(user, i), true);
    }
}

static void find_exposed_results(Outcomes *o, const Function *function)
{
    Module *m = o->m;
    Numbers computed = {0};
    FOR_EACH_INST (inst, function) {
        bool is_choice = op(inst) == SpvOpSelect || op(inst) == SpvOpPhi;
        bool follows = is_from_choice(o, function, inst);
        if (follows)
            id_set(&o->is_from_choice, inst->id, true);
        if (follows && !is_choice)
            PUSH(&m->scratch, computed, inst->id);
        else if (!is_inert(m, inst))
            expose_operands(o, inst);
    }
    while (computed.count) {
        Id value = POP(computed);
        if (id_get(&o->is_exposed, value) && !stays_divergent(m, function, value, MAX_STEPS))
            expose_operands(o, def(m, value));
    }
    o->function = function;
}

/* The block that a side of an `if` leads to, having only computed. Otherwise the side itself. */
static uint32_t after_side(Module *m, const Cfg *cfg, uint32_t side)
{
    const Block *block = &cfg->items[side];
    if (block->predecessors.count != 1 || block->successors.count != 1)
        return side;
    FOR_EACH_IN_BLOCK (inst, block) {
        if (memory_written(m, inst) || op(inst) == SpvOpFunctionCall)
            return side;
    }
    return block->successors.items[0];
}

const Block *join_of_plain_if(Module *m, const Cfg *cfg, uint32_t block)
{
    BlockList sides = cfg->items[block].successors;
    if (op(cfg->items[block].terminator) != SpvOpBranchConditional)
        return NULL;
    uint32_t join = after_side(m, cfg, sides.items[0]);
    if (join != after_side(m, cfg, sides.items[1]) || cfg->items[join].predecessors.count != 2 ||
        cfg->loops->innermost[join] != cfg->loops->innermost[block])
        return NULL;
    return &cfg->items[join];
}

bool only_feeds_divergent_values(Outcomes *o, const Function *function, uint32_t block,
                                 const Inst *choice)
{
    Module *m = o->m;
    if (o->function != function)
        find_exposed_results(o, function);
    if (op(choice) == SpvOpSelect)
        return is_harmless(o, choice);

    const Block *join = join_of_plain_if(m, cfg_of(m, function), block);
    if (!join)
        return false;
    for (const Inst *phi = next_phi(m, join->label); phi; phi = next_phi(m, phi)) {
        if (!is_harmless(o, phi))
            return false;
    }
    return true;
}
