#include "analysis/uniformity.h"
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "ir/types.h"

static bool is_uniform_built_in(uint32_t built_in)
{
    return built_in == SpvBuiltInNumWorkgroups || built_in == SpvBuiltInWorkgroupSize ||
           built_in == SpvBuiltInWorkgroupId || built_in == SpvBuiltInGlobalSize ||
           built_in == SpvBuiltInGlobalOffset || built_in == SpvBuiltInWorkDim;
}

bool is_uniform(Module *m, const IdMap *built_ins, Id value)
{
    enum { MAX_VISITED = 32 };
    Id queue[MAX_VISITED] = {value};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const Inst *inst = def(m, queue[next]);
        if (is_constant(m, queue[next]))
            continue;
        if (op(inst) == SpvOpFunctionParameter && is_kernel(m, function_of(m, inst)->begin->id))
            continue;
        if (op(inst) == SpvOpVariable) {
            if (inst->arg[0] == SpvStorageClassFunction ||
                (inst->arg[0] == SpvStorageClassInput &&
                 !is_uniform_built_in(decoration_operand(m, built_ins, inst->id, SpvBuiltInMax))))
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
