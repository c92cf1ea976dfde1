#include "intel_cpu/outcomes.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/operands.h"

enum { MAX_STEPS = 4 };

Outcomes outcomes_create(Module *m)
{
    return (Outcomes){m, .is_exposed = id_map(m, &m->scratch)};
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
    uint32_t count = is_mixing(m, inst) || is_step ? 3 : is_shared_load || is_conversion;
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
    FOR_EACH_IN_SPAN (operand, varying_operands(m, inst)) {
        if (steps && stays_divergent(m, function, word(inst, operand.at), steps - 1))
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

static void find_exposed_results(Outcomes *o, const Function *function)
{
    Module *m = o->m;
    FOR_EACH_INST (user, function) {
        for (uint32_t i = first_operand(user); i < word_count(user); i++) {
            const Inst *value = def(m, word(user, i));
            if ((op(value) == SpvOpSelect || op(value) == SpvOpPhi) && !is_inert(m, user) &&
                word_kind(m, user, i) != WORD_LITERAL &&
                !(is_mixing(m, user) && is_in_loop(m, function, user) &&
                  stays_divergent(m, function, user->id, MAX_STEPS)))
                id_set(&o->is_exposed, value->id, true);
        }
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

bool only_feeds_divergent_values(Outcomes *o, const Function *function, uint32_t block,
                                 const Inst *choice)
{
    Module *m = o->m;
    if (o->function != function)
        find_exposed_results(o, function);
    if (op(choice) == SpvOpSelect)
        return is_harmless(o, choice);

    const Cfg *cfg = cfg_of(m, function);
    BlockList sides = cfg->items[block].successors;
    if (op(choice) != SpvOpBranchConditional)
        return false;
    uint32_t join = after_side(m, cfg, sides.items[0]);
    if (join != after_side(m, cfg, sides.items[1]) || cfg->items[join].predecessors.count != 2 ||
        cfg->loops->innermost[join] != cfg->loops->innermost[block])
        return false;
    for (const Inst *phi = next_phi(m, cfg->items[join].label); phi; phi = next_phi(m, phi)) {
        if (!is_harmless(o, phi))
            return false;
    }
    return true;
}
