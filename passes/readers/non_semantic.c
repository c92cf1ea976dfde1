/* A consumer may ignore a NonSemantic set, but drivers refuse the ones that they do not know. */
#include "hints/dropping.h"
#include "ir/features.h"
#include "rule.h"
#include "transform/lower.h"

static bool is_unwanted_set(const Module *m, Id set)
{
    return is_non_semantic_set(m, set) && !is_debug_set(m, set);
}

static void strip_non_semantic(Module *m)
{
    drop_sets(m, is_unwanted_set);

    /* The oldest drivers refuse the extension itself. */
    static const char extension[] = "SPV_KHR_non_semantic_info";
    if (!has_set(m, is_non_semantic_set) && has_extension(m, extension)) {
        drop_extension(m, extension);
        report_rewrite(m, NULL);
    }
}

const Rule non_semantic_rule = {
    NAMED("non-semantic"),
    .run = strip_non_semantic,
    .summary = "remove NonSemantic sets other than debug information",
    .explanation = "A consumer may ignore a NonSemantic instruction set, but drivers refuse a "
                   "module that imports one they do not know. The set and its instructions are "
                   "removed. Debug information stays.",
    .effects = SPVL_REFUSAL,
    .symptom = "`InvalidBuiltinSetName: Expects OpenCL.std`, and the process may exit",
    .advice = "build without -g",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 and 2025.3.2", .absent_in = CPU_2026_2},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
