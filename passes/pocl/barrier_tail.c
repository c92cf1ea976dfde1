/* PoCL's fast method hangs, crashes or gives wrong results on most control flow around barriers
 * that is not plain. A kernel that is not known to be safe is sent to its other method. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/symbols.h"
#include "pocl/cbs.h"
#include "pocl/steering.h"
#include "pocl/survey.h"
#include "rule.h"
#include "transform/report.h"

/* Reports what steering cannot cure. */
static bool needs_steering(Module *m, const Function *function, const Survey *survey)
{
    const Shape *shape = &survey->written;
    if (shape->skipped_in_divergent_loop) {
        report_left(m, shape->skipped_in_divergent_loop,
                    "an iteration may skip a barrier, in a loop that may diverge: PoCL is right "
                    "only if all work-items of a group run the same iterations");
    }
    if (!shape->culprit || survey->falls_back)
        return false;
    if (!is_kernel(m, function)) {
        report_left(m, shape->culprit, "%s, and a kernel of another module may call it",
                    shape->flaw);
        return false;
    }
    return true;
}

static void prepare_for_cbs(Module *m, IdMap *steered, IdMap *irreducible)
{
    IdMap by_value = find_decorated(m, &m->scratch, SpvDecorationFuncParamAttr,
                                    SpvFunctionParameterAttributeByVal);
    mark_callees(m, steered);
    mark_callees(m, irreducible);
    FOR_EACH_FUNCTION (function, m) {
        Id id = function->begin->id;
        if (!id_get(steered, id) || !id_get(waiting_functions(m), id) || !function->entry)
            continue;
        touch_private_memory(m, function, &by_value);
        if (id_get(irreducible, id)) {
            wait_after_collectives(m, function);
            demote_values(m, function);
        }
    }
}

/* A barrier in front of an irreducible loop would crash PoCL before 7.0. */
static void add_fallback_loop(Module *m, const Function *kernel, bool is_irreducible)
{
    if (is_irreducible && is_reached(dominator_tree(m, cfg_of(m, kernel), BACKWARDS), 0))
        end_with_fallback_loop(m, kernel);
    else
        start_with_fallback_loop(m, kernel);
}

static void steer_unsafe_kernels(Module *m)
{
    IdMap steered = id_map(m, &m->scratch), irreducible = steered;
    Numbers kernels = {0};
    FOR_EACH_FUNCTION (function, m) {
        const Survey *survey = survey_of(m, function);
        if (!survey->written.last_barrier || !is_root(m, function) ||
            !needs_steering(m, function, survey))
            continue;
        PUSH(&m->scratch, kernels, function->begin->id);
        id_set(&steered, function->begin->id, true);
        if (survey->written.is_in_irreducible)
            id_set(&irreducible, function->begin->id, true);
    }
    if (kernels.count)
        prepare_for_cbs(m, &steered, &irreducible);
    FOR_EACH (Id, id, kernels) {
        const Function *kernel = function_named(m, *id);
        const Shape *shape = &survey_of(m, kernel)->written;
        add_fallback_loop(m, kernel, shape->is_irreducible);
        report_costly(m, shape->culprit, shape->flaw);
    }
}

const Rule barrier_tail_rule = {
    NAMED("barrier-tail"),
    .run = steer_unsafe_kernels,
    .summary = "steer a kernel with intricate barriers to PoCL's cbs method",
    .explanation = "PoCL's fast method hangs or gives wrong results when work-items leave the code "
                   "after a conditional barrier by different edges. Unless all barriers are "
                   "unconditional, or in plain uniform loops and ifs, the kernel starts with a "
                   "loop that makes PoCL use its cbs method, which is right but slower.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_HANG,
    .symptom = "a kernel with a barrier under a condition hangs, aborts or gives wrong results",
    .advice = "move the barrier out of the condition, or make the condition depend only on kernel "
              "arguments and group ids",
    .needs[POCL] = {.evidence = "5.0 to 7.1 hang",
                    .link = POCL_SOURCE("BarrierTailReplication.cc"),
                    .incurable_in = POCL_BEFORE_7,
                    .incurable_because =
                        "the barriers are not in a shape that PoCL is known to get right, and "
                        "before 7.0 it has no other method to fall back to"},
};
