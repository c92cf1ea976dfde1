/* Older readers lack OpCopyLogical. Once its operand is in parts there is nothing left to copy. */
#include "aggregates/scalarize.h"
#include "rule.h"
#include "transform/report.h"

static void lower_copy_logical(Module *m)
{
    if (!has_op(m, SpvOpCopyLogical))
        return;
    Survey s = survey_create(m);
    IdMap functions = id_map(m, &m->scratch);
    FOR_EACH_OP (copy, m, SpvOpCopyLogical) {
        if (works_on_parts(&s, copy)) {
            id_set(&functions, function_of(m, copy)->begin->id, true);
            report_rewrite(m, copy);
        } else {
            report_left(m, copy,
                        "the types differ in layout, and have too many members to copy one by one");
        }
    }
    scalarize_bodies(m, &functions);
}

const Rule copy_logical_rule = {
    NAMED("copy-logical"),
    .run = lower_copy_logical,
    .summary = "copy member by member in place of OpCopyLogical",
    .explanation = "Older readers refuse or crash on OpCopyLogical. The aggregate values of its "
                   "function are split into their members, which leaves nothing to copy.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "a crash in `SPIRVEntry::setModule`, or wrong members after a copy between a packed "
               "and a plain struct",
    .advice = "give both types one layout, or copy the members in a loop",
    .needs[INTEL_CPU] = {.evidence = "crashes 2024.2.1; later ones ignore a change of packing"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "5.0 and 6.0 refuse it; 7.1 ignores a change of packing"},
};
