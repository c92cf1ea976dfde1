/* Mesa's reader stops at any capability that it does not know. */
#include "hints/dropping.h"
#include "rule.h"

static void drop_intel_hints(Module *m)
{
    static const Hint hints[] = {
        {SpvCapabilityMemoryAccessAliasingINTEL,
         {"SPV_INTEL_memory_access_aliasing"},
         .decorations = {SpvDecorationAliasScopeINTEL, SpvDecorationNoAliasINTEL},
         .opcodes = {SpvOpAliasDomainDeclINTEL, SpvOpAliasScopeListDeclINTEL},
         .memory_access =
             SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask},
        {SpvCapabilityUnstructuredLoopControlsINTEL,
         {"SPV_INTEL_unstructured_loop_controls"},
         .opcodes = {SpvOpLoopControlINTEL, SpvOpLoopControlINTEL}},
        {SpvCapabilityFPFastMathModeINTEL,
         {"SPV_INTEL_fp_fast_math_mode"},
         .fast_math = ALLOW_CONTRACT | ALLOW_REASSOC},
    };
    drop_hints(m, hints, COUNT_OF(hints));
}

const Rule intel_hints_rule = {
    NAMED("intel-hints"),
    .run = drop_intel_hints,
    .summary = "remove Intel's hints on aliasing, loops and fast math",
    .explanation = "rusticl refuses a module for a capability that it does not know, even one that "
                   "only adds hints. These are removed with their capabilities and extensions.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom =
        "`spirv_to_nir failed`, a panic in `program.rs`, or `Unhandled inst type (opcode: 5911)`",
    .loses = "optimization hints",
    .needs[RUSTICL] = {.evidence = "crashes 25.0; refused by 26.1"},
};
