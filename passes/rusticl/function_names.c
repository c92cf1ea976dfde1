/* Mesa 25.0 reads the name of a function that it has not yet inlined, and a stripped one has none.
 */
#include "analysis/calls.h"
#include "analysis/symbols.h"
#include "ir/globals.h"
#include "rule.h"
#include "transform/report.h"

#include <stdio.h>

static void name_functions(Module *m)
{
    if (!has_op(m, SpvOpFunctionCall))
        return;
    FOR_EACH_FUNCTION (function, m) {
        Id id = function->begin->id;
        if (!function->entry || !has_role(m, function, CALLED) || *name_of(m, id))
            continue;
        char number[sizeof "4294967295"];
        snprintf(number, sizeof number, "%u", id);
        add_name(m, id, "unnamed.", number);
        report_rewrite(m, function->begin);
    }
}

const Rule function_names_rule = {
    NAMED("function-names"),
    .run = name_functions,
    .summary = "name the called functions that have no name",
    .explanation = "rusticl 25.0 crashes on a call of a function with no name, unless that is very "
                   "small. It gets an OpName.",
    .effects = SPVL_CRASH,
    .symptom = "rusticl 25.0 crashes on a module that was stripped of its names",
    .needs[RUSTICL] = {.evidence = "crashes 25.0", .absent_in = RUSTICL_26_1},
};
