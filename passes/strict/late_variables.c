/* A function's variables must come before all else in it. LLVM's allocations may stand anywhere. */
#include "rule.h"
#include "transform/lower.h"

/* The first instruction of the function that may not stand before a variable. */
static const Inst *end_of_variables(const Module *m, const Function *function)
{
    const Inst *inst = next_inst(function->entry);
    while (is_a(inst, OP_VARIABLE) || is_inert(m, inst))
        inst = next_inst(inst);
    return inst;
}

/* Readers store an initializer where the variable stands, which may be in a loop. */
static void move_up(Module *m, const Function *function, const Inst *variable)
{
    Id initializer = initializer_of(variable);
    cursor_at(m, offset_of(m, next_inst(function->entry)), RANK_VARIABLES);
    emit_words_as(m, variable->id, op(variable), variable->type, variable->arg,
                  arg_count(variable) - (initializer != 0));
    cursor_before(m, variable);
    if (initializer)
        EMIT_STATEMENT(m, SpvOpStore, variable->id, initializer);
    remove_inst(m, variable);
    report_rewrite(m, variable);
}

static void move_variables_up(Module *m)
{
    const Function *function = NULL;
    const Inst *end = NULL;
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        const Function *around =
            is_private_variable(m, variable) ? find_function(m, variable) : NULL;
        if (!around || !around->entry)
            continue;
        if (around != function)
            end = end_of_variables(m, function = around);
        if (variable > end)
            move_up(m, function, variable);
    }
}

const Rule late_variables_rule = {
    NAMED("late-variables"),
    .run = move_variables_up,
    .summary = "move variables to the start of their function",
    .explanation = "A variable after a function's first instructions is invalid. It moves up, and "
                   "its initializer becomes a store where it stood.",
    .effects = SPVL_REFUSAL,
    .symptom = "`All OpVariable instructions in a function must be the first instructions in the "
               "first block`",
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
