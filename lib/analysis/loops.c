#include "analysis/loops.h"
#include "analysis/calls.h"
#include "ir/operands.h"

static void note_back_edges(Module *m, const Inst *branch)
{
    uint32_t from = offset_of(m, branch);
    FOR_EACH_TARGET (target, m, branch) {
        const Inst *label = def(m, word(branch, target.at));
        if ((uintptr_t)label > (uintptr_t)branch || op(label) != SpvOpLabel)
            continue;
        LoopSpan *span = &m->cache.loop_spans[function_index(m, function_of(m, branch))];
        span->first = MIN(span->last ? span->first : from, offset_of(m, label));
        span->last = MAX(span->last, from);
    }
}

/* Every loop has an edge that goes back in the module. */
LoopSpan loop_span(Module *m, const Function *function)
{
    if (!m->cache.loop_spans) {
        m->cache.loop_spans = NEW(&m->version_arena, LoopSpan, m->functions.count);
        for (uint32_t opcode = SpvOpBranch; opcode <= SpvOpSwitch; opcode++) {
            FOR_EACH_OP (branch, m, opcode)
                note_back_edges(m, branch);
        }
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
        if (id_get(waiting, function->begin->id) || loop_span(m, function).last)
            id_set(divided, function->begin->id, true);
    }
    mark_callers(m, divided);
    return divided;
}
