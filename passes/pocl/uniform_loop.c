/* PoCL adds barriers to a loop with a uniform exit test if it trusts all work-items to reach it
 * together. It is wrong about some, as inside a divergent loop, and elsewhere its barriers bring on
 * the bug of barrier-tail. */
#include "pocl/steering.h"
#include "pocl/survey.h"
#include "rule.h"

static void keep_barriers_out_of_loops(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        const Survey *survey = survey_of(m, function);
        if (survey->compiled.culprit && survey->adds_barriers && !survey->falls_back &&
            is_root(m, function))
            end_trust(m, function, survey->compiled.culprit,
                      "a uniform loop lies in or beside divergent or intricate control flow, so "
                      "PoCL may vectorize no loop of the kernel across work-items");
    }
}

const Rule uniform_loop_rule = {
    NAMED("uniform-loop"),
    .run = keep_barriers_out_of_loops,
    .summary = "keep PoCL's own barriers out of loops where they are unsafe",
    .explanation =
        "PoCL adds barriers to a loop with a uniform exit test, even inside a divergent loop, and "
        "the results are wrong. Unless those barriers would be in safe shapes, the kernel starts "
        "with an `if else` that seems to diverge, after which PoCL adds none.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "wrong results from a loop inside another that work-items leave at different times",
    .advice = "declare the built-in ids and sizes as vectors of three size_t",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("VariableUniformityAnalysis.cc")},
};
