#include "transform/dead_loop.h"
#include "analysis/calls.h"
#include "transform/funnel.h"
#include "transform/hide.h"
#include "transform/report.h"

bool has_dead_loop(Module *m, const Function *kernel)
{
    const Cfg *cfg = cfg_of(m, kernel);
    return cfg->count > 2 && is_loop_header(cfg, 1) && cfg->items[2].ends_in_wait &&
           starts_with_hidden_load(m, &cfg->items[1]);
}

static void add_dead_loop(Module *m, const Function *kernel)
{
    Id header = new_id(m), body = new_id(m), rest = split_entry(m, kernel);
    EMIT_STATEMENT(m, SpvOpBranch, header);
    EMIT_STATEMENT(m, SpvOpLabel, header);
    EMIT_STATEMENT(m, SpvOpBranchConditional, hidden_false_anew(m), body, rest);
    EMIT_STATEMENT(m, SpvOpLabel, body);
    emit_group_barrier(m);
    EMIT_STATEMENT(m, SpvOpBranchConditional, hidden_false_anew(m), header, rest);
    EMIT_STATEMENT(m, SpvOpLabel, rest);
    report_rewrite(m, kernel->begin);
}

void add_dead_loops(Module *m, IdMap *marked)
{
    if (is_empty_map(marked))
        return;
    mark_callers(m, marked, true);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(marked, function->begin->id) && is_kernel(m, function) &&
            !has_dead_loop(m, function))
            add_dead_loop(m, function);
    }
}
