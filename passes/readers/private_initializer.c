/* Older readers make a global of a private variable that has an initializer. */
#include "rule.h"
#include "transform/lower.h"

static void store_initializers(Module *m)
{
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (!is_private_variable(m, variable) || !initializer_of(variable) ||
            !find_function(m, variable))
            continue;
        cursor_at_prologue(m, function_of(m, variable));
        EMIT_STATEMENT(m, SpvOpStore, variable->id, initializer_of(variable));
        set_args(m, variable, variable->arg, arg_count(variable) - 1);
        report_rewrite(m, variable);
    }
}

const Rule private_initializer_rule = {
    NAMED("private-initializer"),
    .run = store_initializers,
    .summary = "store a private variable's initializer",
    .explanation = "Older drivers make one global of a private variable that has an initializer, "
                   "so work-items see each other's values. The initializer becomes a store.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a private variable starts with another work-item's value",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2023.2.0 and 2024.2.1",
                         .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "the IR of IGC 1.0.12504 to 2.40 has such a global"},
    .needs[POCL] = {.evidence = "wrong results on 5.0 and 6.0", .absent_in = POCL_7_1},
};
