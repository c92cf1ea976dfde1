/* PoCL has to inline what reads an id or waits at a barrier, and older ones crash if they may not.
 */
#include "analysis/calls.h"
#include "rule.h"
#include "transform/inlining.h"

static void allow_inlining_of_helpers(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        if (is_dont_inline(function) && function->entry && has_role(m, function, CALLED))
            allow_inlining(m, function);
    }
}

const Rule dont_inline_rule = {
    NAMED("dont-inline"),
    .run = allow_inlining_of_helpers,
    .summary = "remove DontInline from called functions",
    .explanation = "PoCL 5.0 and 6.0 crash on a DontInline function that reads an id, and clang "
                   "marks every function so at -O0. The mark is removed, and OptNone with it.",
    .effects = SPVL_CRASH,
    .symptom = "PoCL 5.0 or 6.0 crashes on a module that was built with -O0",
    .loses = "DontInline and OptNone",
    .needs[POCL] = {.evidence = "crashes 5.0 and 6.0", .absent_in = POCL_7_1},
};
