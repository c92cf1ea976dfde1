#include "hints/dropping.h"
#include "rule.h"

enum { CACHE_CONTROLS = 6441, CACHE_CONTROL_LOAD = 6442, CACHE_CONTROL_STORE = 6443 };

static void drop_cache_controls(Module *m)
{
    static const Hint hint = {CACHE_CONTROLS,
                              {"SPV_INTEL_cache_controls"},
                              .decorations = {CACHE_CONTROL_LOAD, CACHE_CONTROL_STORE}};
    drop_hints(m, &hint, 1);
}

const Rule cache_controls_rule = {
    NAMED("cache-controls"),
    .run = drop_cache_controls,
    .summary = "remove Intel's cache controls",
    .explanation = "Some drivers refuse SPV_INTEL_cache_controls. Its decorations only tune the "
                   "caches, and are removed.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "an unknown `SPV_INTEL_cache_controls`, or `spirv_to_nir failed`",
    .loses = "cache hints",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0", .absent_in = CPU_2024_2 | NEWER_CPUS},
    .needs[RUSTICL] = {.evidence = "crashes 25.0; refused by 26.1"},
};
