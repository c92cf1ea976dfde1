/* The extension for integers of any width has a new name, which older readers refuse. */
#include "ir/features.h"
#include "rule.h"
#include "transform/report.h"

static void rename_extension(Module *m)
{
    static const char newer[] = "SPV_ALTERA_arbitrary_precision_integers";
    if (!has_extension(m, newer))
        return;
    drop_extension(m, newer);
    add_extension(m, "SPV_INTEL_arbitrary_precision_integers");
    report_rewrite(m, NULL);
}

const Rule integer_extension_rule = {
    NAMED_FEATURE("integer-extension"),
    .run = rename_extension,
    .summary = "give the extension for odd integers its older name",
    .explanation = "LLVM 23 declares SPV_ALTERA_arbitrary_precision_integers. Most drivers know it "
                   "only as SPV_INTEL_arbitrary_precision_integers, which means the same.",
    .effects = SPVL_REFUSAL,
    .symptom = "`unknown extension 'SPV_ALTERA_arbitrary_precision_integers'`",
    .needs[INTEL_CPU] = {.evidence = "refused up to 2025.3.2", .absent_in = CPU_2026_2},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
};
