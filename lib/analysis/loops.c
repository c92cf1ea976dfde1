#include "analysis/loops.h"
#include "analysis/calls.h"
#include "ir/operands.h"

static void note_back_edge(Module *m, const Inst *branch, const Inst *label)
{
    const Function *function = function_of(m, branch);
    if (op(label) != SpvOpLabel || !is_inside(function, label))
        return;
    LoopSpan *span = &m->cache.loop_spans[function_index(m, function)];
    span->first = MIN(span->last ? span->first : UINT32_MAX, offset_of(m, label));
    span->last = MAX(span->last, offset_of(m, branch));
}

static inline void note_back_edges(Module *m, uint32_t opcode)
{
    FOR_EACH_OP (branch, m, opcode) {
        FOR_EACH_TARGET (target, m, branch) {
            const Inst *label = def(m, word(branch, target.at));
            if ((uintptr_t)label < (uintptr_t)branch)
                note_back_edge(m, branch, label);
        }
    }
}

/* Every loop has an edge that goes back in the module. */
LoopSpan loop_span(Module *m, const Function *function)
{
    if (!m->cache.loop_spans) {
        m->cache.loop_spans = NEW(&m->version_arena, LoopSpan, m->functions.count);
        for (uint32_t opcode = SpvOpBranch; opcode <= SpvOpSwitch; opcode++)
            note_back_edges(m, opcode);
    }
    return m->cache.loop_spans[function_index(m, function)];
}

const IdMap *divided_functions(Module *m)
{
    if (m->cache.divided)
        return m->cache.divided;
    IdMap *divided = cached_id_map(m, &m->cache.divided);
    const IdMap *waiting = waiting_functions(m);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(waiting, function->begin->id))
            id_set(divided, function->begin->id, IS_DIVIDED | HAS_CUTS);
        else if (loop_span(m, function).last)
            id_set(divided, function->begin->id, IS_DIVIDED);
    }
    mark_callers(m, divided, IS_DIVIDED | HAS_CUTS);
    return divided;
}
