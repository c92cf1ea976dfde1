/* Intel's older CPU runtime can lose the values that are live across a call, if the callee has a
 * barrier and is not inlined. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "rule.h"
#include "transform/inlining.h"

static void inline_barrier_calls(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        if (is_dont_inline(function) && function->entry && has_role(m, function, CALLED) &&
            !is_kernel(m, function) && id_get(waiting_functions(m), function->begin->id))
            demand_inlining(m, function);
    }
}

const Rule barrier_calls_rule = {
    NAMED("barrier-calls"),
    .run = inline_barrier_calls,
    .summary = "inline a DontInline function that has a barrier",
    .explanation = "Intel's older CPU runtime can compute wrong values around a call to a function "
                   "with a barrier, if it may not inline that. Such a function is marked Inline.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "wrong values in a loop that calls a noinline function with a barrier",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1", .absent_in = NEWER_CPUS},
};
