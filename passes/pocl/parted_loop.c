/* PoCL takes a variable for uniform if it gets only uniform values, in blocks that it trusts, even
 * in a loop that work-items leave at different times. It then keeps one copy across a barrier. */
#include "ir/edits.h"
#include "pocl/gates.h"
#include "pocl/steering.h"
#include "pocl/survey.h"
#include "rule.h"

static bool distrust_loops(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        const Survey *survey = survey_of(m, function);
        if (survey->mistrusted && survey->compiled.last_barrier && is_root(m, function) &&
            !put_behind_gates(m, function, survey->is_mistrusted))
            end_trust(m, function, survey->mistrusted,
                      "work-items may leave a loop at different times, or meet from several paths, "
                      "so PoCL may vectorize no loop of the kernel across them");
    }
    return commit(m);
}

/* A value that passes a gate no longer looks divergent, so PoCL may then trust a later block. */
static void end_misplaced_trust(Module *m)
{
    enum { MAX_ROUNDS = 8 };
    for (int round = 0; round < MAX_ROUNDS && distrust_loops(m); round++)
        arena_clear(&m->scratch);
}

const Rule parted_loop_rule = {
    NAMED("parted-loop"),
    .run = end_misplaced_trust,
    .summary = "keep each work-item's result of a divergent loop",
    .explanation = "Where work-items leave a loop at different times and then pass a barrier, PoCL "
                   "can give all of them the same result. The loop goes under an `if` that seems "
                   "to diverge, inside which PoCL takes no variable for uniform.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "after a barrier, all work-items have the same result of an earlier loop",
    .advice = "declare the built-in ids and sizes as vectors of three size_t",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("VariableUniformityAnalysis.cc")},
};
