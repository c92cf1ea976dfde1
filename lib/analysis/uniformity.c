#include "analysis/uniformity.h"
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/sources.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "ir/types.h"

static bool is_uniform_built_in(uint32_t built_in)
{
    return built_in == SpvBuiltInNumWorkgroups || built_in == SpvBuiltInWorkgroupSize ||
           built_in == SpvBuiltInWorkgroupId || built_in == SpvBuiltInGlobalSize ||
           built_in == SpvBuiltInGlobalOffset || built_in == SpvBuiltInWorkDim ||
           built_in == SpvBuiltInEnqueuedWorkgroupSize;
}

bool is_uniform(Module *m, Id value)
{
    enum { MAX_VISITED = 32 };
    Id queue[MAX_VISITED] = {value};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const Inst *inst = def(m, queue[next]);
        if (is_constant(m, queue[next]))
            continue;
        if (op(inst) == SpvOpFunctionParameter && is_kernel(m, function_of(m, inst)))
            continue;
        if (op(inst) == SpvOpVariable) {
            if (inst->arg[0] == SpvStorageClassFunction ||
                (inst->arg[0] == SpvStorageClassInput &&
                 !is_uniform_built_in(built_in_of(m, inst->id))))
                return false;
            continue;
        }
        if (!is_pure_operation(inst) &&
            (op(inst) != SpvOpLoad || memory_behind(m, inst->arg[0]) & PRIVATE_MEMORY))
            return false;
        for (uint32_t i = 3; i < word_count(inst); i++) {
            if (word_kind(m, inst, i) != WORD_ID || is_constant(m, word(inst, i)))
                continue;
            if (count == MAX_VISITED)
                return false;
            queue[count++] = word(inst, i);
        }
    }
    return true;
}

static Facts operand_facts(Flow *flow, const Inst *inst, uint32_t first)
{
    Facts facts = 0;
    for (uint32_t i = first; i < MIN(arg_count(inst), first + 4); i++)
        facts |= flow_arg(flow, inst, i);
    return facts;
}

static bool has_several_sources(Flow *flow, const Inst *inst)
{
    Numbers *sources = flow->context;
    sources->count = 0;
    find_sources(flow->m, id_node(flow->m, inst->id), sources);
    return sources->count > 1;
}

static Facts transfer(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    switch (op(inst)) {
    case SpvOpVariable:
        if (inst->arg[0] == SpvStorageClassInput)
            return is_uniform_built_in(built_in_of(m, inst->id)) ? 0 : DIVERGENT;
        return has_several_sources(flow, inst) ? CHANGING | MIXED : 0;
    case SpvOpFunctionParameter:
        return has_several_sources(flow, inst) ? MIXED : 0;
    case SpvOpPhi:
        return CHANGING;
    case SpvOpLoad:
        return is_volatile_load(inst) ? CHANGING | flow_arg(flow, inst, 0)
                                      : flow_arg(flow, inst, 0);
    case SpvOpSelect:
        return is_bool(m, inst->type) ? flow_arg(flow, inst, 0)
                                      : flow_arg(flow, inst, 0) & CHANGING;
    case SpvOpFunctionCall:
        return function_named(m, inst->arg[0])->entry ? 0 : DIVERGENT;
    case SpvOpExtInst:
        return opencl_op(m, inst) == NOT_OPENCL ? 0 : operand_facts(flow, inst, 2);
    default:
        if (op(inst) >= SpvOpVectorExtractDynamic && op(inst) <= SpvOpTranspose)
            return 0; /* their parts arrive by themselves */
        return is_pure_operation(inst) ? operand_facts(flow, inst, 0) : 0;
    }
}

Facts variation_of(Module *m, Id value)
{
    if (!m->cache.variation) {
        m->cache.variation = NEW(&m->version_arena, Flow, 1);
        *m->cache.variation =
            flow_create(m, &m->version_arena, transfer, NEW(&m->version_arena, Numbers, 1));
    }
    return flow_facts(m->cache.variation, value);
}
