/* PoCL takes a variable for uniform if it gets only uniform values, in blocks that it trusts, even
 * in a loop that work-items leave at different times. It then keeps one copy across a barrier. */
#include "pocl/steering.h"
#include "pocl/survey.h"
#include "rule.h"

static void end_misplaced_trust(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        const Survey *survey = survey_of(m, function);
        if (survey->mistrusted && survey->compiled.last_barrier && is_root(m, function))
            end_trust(m, function, survey->mistrusted);
    }
}

const Rule parted_loop_rule = {
    NAMED("parted-loop"),
    .run = end_misplaced_trust,
    .summary = "keep each work-item's result of a divergent loop",
    .explanation = "Where work-items leave a loop at different times and then pass a barrier, PoCL "
                   "can give all of them the same result. The kernel starts with an `if else` that "
                   "seems to diverge, after which PoCL takes no variable for uniform.",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("VariableUniformityAnalysis.cc")},
};
