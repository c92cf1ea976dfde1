/* Older readers know debug information only as OpenCL.DebugInfo.100. */
#include "hints/dropping.h"
#include "rule.h"

static bool is_shader_debug_set(const Module *m, Id set)
{
    return is_debug_set(m, set) && is_non_semantic_set(m, set);
}

static void drop_shader_debug_info(Module *m)
{
    if (has_set(m, is_shader_debug_set))
        drop_sets(m, is_non_semantic_set); /* the others may refer to it */
}

const Rule shader_debug_info_rule = {
    NAMED("shader-debug-info"),
    .run = drop_shader_debug_info,
    .summary = "remove debug information in NonSemantic form",
    .explanation = "Older drivers refuse the NonSemantic.Shader.DebugInfo sets, which LLVM's own "
                   "backend writes. They are removed. OpenCL.DebugInfo.100, names and OpLine stay.",
    .effects = SPVL_REFUSAL,
    .symptom = "with -g, `InvalidBuiltinSetName` or an unknown `SPV_KHR_non_semantic_info`",
    .loses = "debug information",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0 and 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504"},
};
