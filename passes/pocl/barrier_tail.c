/* PoCL's fast method hangs, crashes or gives wrong results on most control flow around barriers
 * that is not plain. A kernel that is not known to be safe is sent to its other method. */
#include "analysis/calls.h"
#include "pocl/prologues.h"
#include "pocl/survey.h"
#include "rule.h"
#include "transform/report.h"

static void steer_unsafe_kernels(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        const Survey *survey = survey_of(m, function);
        if (!survey->written.culprit || survey->falls_back || !is_root(m, function))
            continue;
        if (is_kernel(m, function)) {
            steer_to_fallback(m, function);
            report_rewrite(m, survey->written.culprit);
        } else {
            report_left(m, survey->written.culprit,
                        "%s, and a kernel of another module may call it", survey->written.flaw);
        }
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
    .needs[POCL] = {.evidence = "5.0 to 7.1 hang",
                    .link = POCL_SOURCE("BarrierTailReplication.cc"),
                    .incurable_in = POCL_BEFORE_7,
                    .incurable_because =
                        "the barriers are not in a shape that PoCL is known to get right, and "
                        "before 7.0 it has no other method to fall back to"},
};
