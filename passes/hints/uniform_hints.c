#include "hints/dropping.h"
#include "rule.h"

static void drop_uniform_hints(Module *m)
{
    static const Hint hint = {SpvCapabilityUniformDecoration,
                              .decorations = {SpvDecorationUniform, SpvDecorationUniformId}};
    drop_hints(m, &hint, 1);
}

const Rule uniform_hints_rule = {
    NAMED("uniform-hints"),
    .run = drop_uniform_hints,
    .summary = "remove the Uniform and UniformId decorations",
    .explanation =
        "Drivers refuse these decorations of SPIR-V 1.6, or that version. They only promise that a "
        "value is uniform, and are removed, so that the header can become 1.4.",
    .effects = SPVL_REFUSAL,
    .symptom = "a failed build of a module with the `UniformDecoration` capability",
    .loses = "promises of uniformity",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "IGC 1.0.12504 refuses the version"},
    .needs[RUSTICL] = {.evidence = "25.0 refuses the version", .absent_in = RUSTICL_26_1},
};
