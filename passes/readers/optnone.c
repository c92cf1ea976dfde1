/* SPV_EXT_optnone is SPV_INTEL_optnone under a new name, with the same numbers. */
#include "ir/edits.h"
#include "ir/features.h"
#include "rule.h"
#include "transform/report.h"

static void rename_optnone(Module *m)
{
    if (has_extension(m, "SPV_EXT_optnone")) {
        drop_extension(m, "SPV_EXT_optnone");
        add_extension(m, "SPV_INTEL_optnone");
        report_rewrite(m, NULL);
    }
}

const Rule optnone_rule = {
    NAMED("optnone"),
    .run = rename_optnone,
    .summary = "give SPV_EXT_optnone its older name",
    .explanation =
        "Older readers know the extension only as SPV_INTEL_optnone. Nothing but the name changes.",
    .effects = SPVL_REFUSAL,
    .symptom = "at -O0, an unknown `SPV_EXT_optnone`",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0 and 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0", .absent_in = POCL_7_1},
};
