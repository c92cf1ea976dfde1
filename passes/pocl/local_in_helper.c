/* PoCL gives each group its own copy of a Workgroup variable, but only for the uses that it finds
 * in the kernel itself. Before that it inlines just the functions that are marked Inline. */
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "ir/operands.h"
#include "ir/types.h"
#include "rule.h"
#include "transform/inlining.h"

static bool is_helper(Module *m, const Function *function)
{
    return function->entry && has_role(m, function, CALLED) && !is_kernel(m, function);
}

static void watch_if_local(Module *m, const Inst *inst, IdMap *locals)
{
    const Inst *origin = def(m, pointer_origin(m, inst->id));
    if (is_a(origin, OP_VARIABLE) && storage_class(m, origin->type) == SpvStorageClassWorkgroup)
        id_set(locals, inst->id, true);
}

typedef struct Search {
    Module *m;
    IdMap users;
} Search;

static void note_use(void *context, const Inst *user, uint32_t index)
{
    (void)index;
    Search *search = context;
    if (!is_inert(search->m, user))
        id_set(&search->users, function_of(search->m, user)->begin->id, true);
}

static void inline_users_of_locals(Module *m)
{
    if (!has_op(m, SpvOpFunctionCall))
        return;
    IdMap locals = id_map(m, &m->scratch);
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE)
        watch_if_local(m, variable, &locals);
    if (is_empty_map(&locals))
        return;
    FOR_EACH_OP (expression, m, SpvOpSpecConstantOp)
        watch_if_local(m, expression, &locals);

    Search search = {m, id_map(m, &m->scratch)};
    FOR_EACH_FUNCTION (function, m) {
        if (is_helper(m, function))
            visit_uses(m, function, &locals, note_use, &search);
    }
    mark_callers(m, &search.users);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(&search.users, function->begin->id) && is_helper(m, function))
            demand_inlining(m, function);
    }
}

const Rule local_in_helper_rule = {
    NAMED("local-in-helper"),
    .run = inline_users_of_locals,
    .summary = "inline the functions that use a Workgroup variable",
    .explanation =
        "In PoCL a function that names a Workgroup variable sees another copy than its kernel "
        "does. That function, and those between it and the kernel, are marked Inline.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a helper function reads zeros from local memory that its kernel wrote",
    .needs[POCL] = {.evidence = "wrong results on 5.0 to 7.1"},
};
