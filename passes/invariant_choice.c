/* Intel's CPU runtime moves a condition that a loop does not change out of it, and makes two
 * loops. If work-items differ in that condition and each loop yields a value that they share, it
 * gives all of them the first one's. A condition that it must read anew each turn stays put. */
#include "analysis/cfg.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/pointers.h"
#include "analysis/regions.h"
#include "analysis/sources.h"
#include "analysis/symbols.h"
#include "analysis/uniformity.h"
#include "passes.h"
#include "transform/hide.h"
#include "transform/report.h"

enum {
    DIVERGENT = 1, /* computed from a work-item's id; being chosen by one does not count */
    CHANGING = 2
};

typedef struct Choices {
    Module *m;
    IdMap built_ins;
    Numbers stores;
    const Function *function;
    Cfg cfg;
    uint8_t *is_in_loop;
} Choices;

static Facts operand_facts(Flow *flow, const Inst *inst, uint32_t first)
{
    Facts facts = 0;
    for (uint32_t i = first; i < MIN(arg_count(inst), first + 4); i++)
        facts |= flow_arg(flow, i);
    return facts;
}

static Facts variable_facts(Choices *c, const Inst *variable)
{
    if (variable->arg[0] == SpvStorageClassInput)
        return is_uniform(c->m, &c->built_ins, variable->id) ? 0 : DIVERGENT;
    c->stores.count = 0;
    find_sources(c->m, id_node(c->m, variable->id), &c->stores);
    return c->stores.count > 1 ? CHANGING : 0;
}

static Facts transfer(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    switch (op(inst)) {
    case SpvOpVariable:
        return variable_facts(flow->context, inst);
    case SpvOpPhi:
        return CHANGING;
    case SpvOpLoad:
        return is_volatile_load(inst) ? CHANGING | flow_arg(flow, 0) : flow_arg(flow, 0);
    case SpvOpSelect:
        return is_bool(m, inst->type) ? flow_arg(flow, 0) : flow_arg(flow, 0) & CHANGING;
    case SpvOpFunctionCall:
        return function_of(m, def(m, inst->arg[0]))->entry ? 0 : DIVERGENT;
    case SpvOpExtInst:
        return opencl_op(m, inst) == NOT_OPENCL ? 0 : operand_facts(flow, inst, 2);
    default:
        if (op(inst) >= SpvOpVectorExtractDynamic && op(inst) <= SpvOpTranspose)
            return 0; /* their parts arrive by themselves */
        return is_pure_operation(inst) ? operand_facts(flow, inst, 0) : 0;
    }
}

/* Most conditions test a loop's own counter, and this spares following them. */
static bool tests_phi(const Module *m, Id value, int depth)
{
    const Inst *inst = def(m, value);
    if (!depth || op(inst) < SpvOpConvertFToU || op(inst) > SpvOpBitCount)
        return op(inst) == SpvOpPhi;
    return tests_phi(m, inst->arg[0], depth - 1) ||
           (arg_count(inst) > 1 && tests_phi(m, inst->arg[1], depth - 1));
}

static bool is_shared(Flow *flow, Id value)
{
    return !(flow_facts(flow, value) & DIVERGENT);
}

/* Whether the code at a branch's target merges, or stores in a variable, a shared value. */
static bool sets_shared_value(Flow *flow, Id label)
{
    enum { MAX_LOOK = 64 };
    Module *m = flow->m;
    const Inst *inst = def(m, label);
    for (int i = 0; i < MAX_LOOK && find_function(m, inst); i++) {
        if (op(inst) == SpvOpPhi && is_shared(flow, inst->id))
            return true;
        if (op(inst) == SpvOpStore &&
            pointer_storage(m, word(inst, 1)) == SpvStorageClassFunction &&
            is_shared(flow, pointer_origin(m, word(inst, 1))))
            return true;
        if (op(inst) > SpvOpBranch && op(inst) <= SpvOpUnreachable)
            break;
        inst = op(inst) == SpvOpBranch ? def(m, word(inst, 1)) : next_inst(inst);
    }
    return false;
}

static bool is_among_loops(Module *m, const Inst *inst)
{
    LoopSpan span = loop_span(m, function_of(m, inst));
    return span.first <= offset_of(m, inst) && offset_of(m, inst) <= span.last;
}

/* Errs towards yes: it also takes what lies between two loops. */
static bool is_in_loop(Choices *c, const Inst *inst)
{
    Module *m = c->m;
    if (c->function != function_of(m, inst)) {
        c->function = function_of(m, inst);
        c->cfg = build_cfg(m, c->function);
        c->is_in_loop = NEW(&m->scratch, uint8_t, c->cfg.count);
        uint8_t *before_latch = NEW(&m->scratch, uint8_t, c->cfg.count);
        for (uint32_t block = 0; block < c->cfg.count; block++) {
            FOR_EACH (uint32_t, next, c->cfg.items[block].successors) {
                if (*next <= block)
                    c->is_in_loop[*next] = before_latch[block] = true;
            }
        }
        spread_marks(m, &c->cfg, c->is_in_loop, NULL, FORWARDS);
        spread_marks(m, &c->cfg, before_latch, NULL, BACKWARDS);
        for (uint32_t block = 0; block < c->cfg.count; block++)
            c->is_in_loop[block] &= before_latch[block];
    }
    return c->is_in_loop[block_of(&c->cfg, inst)];
}

static bool chooses_shared_value(Flow *flow, const Inst *inst)
{
    if (op(inst) == SpvOpSelect)
        return is_shared(flow, inst->id);
    return sets_shared_value(flow, word(inst, 2)) || sets_shared_value(flow, word(inst, 3));
}

void pin_invariant_choices(Module *m)
{
    static const struct {
        uint32_t opcode, condition_at;
    } choices[] = {{SpvOpSelect, 3}, {SpvOpBranchConditional, 1}};
    bool has_loop = false;
    FOR_EACH_FUNCTION (function, m)
        has_loop |= loop_span(m, function).last != 0;
    if (!has_loop)
        return;
    Choices c = {m, .built_ins = find_decorated(m, &m->scratch, SpvDecorationBuiltIn, ANY_VALUE)};
    Flow flow = flow_create(m, transfer, &c);

    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        FOR_EACH_OP (inst, m, choices[i].opcode) {
            Id condition = word(inst, choices[i].condition_at);
            if (!is_among_loops(m, inst) || tests_phi(m, condition, 3) ||
                op(def(m, type_of(m, condition))) != SpvOpTypeBool || is_constant(m, condition) ||
                flow_facts(&flow, condition) != DIVERGENT || !chooses_shared_value(&flow, inst) ||
                !is_in_loop(&c, inst))
                continue;
            uint32_t *copy = edit_operands(m, inst);
            cursor_before(m, inst);
            copy[choices[i].condition_at] = hide_anew(m, copy[choices[i].condition_at]);
            report_rewrite(m, inst);
        }
    }
}
