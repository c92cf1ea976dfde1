/* Promises about how a kernel is launched, and wishes about its registers. */
#include "hints/dropping.h"
#include "rule.h"

enum { REGISTER_LIMITS = 6460, MAXIMUM_REGISTERS = 6461, NAMED_MAXIMUM_REGISTERS = 6463 };

static void drop_launch_hints(Module *m)
{
    static const Hint hints[] = {
        {SpvCapabilityKernelAttributesINTEL,
         {"SPV_INTEL_kernel_attributes"},
         .modes = {SpvExecutionModeMaxWorkgroupSizeINTEL, SpvExecutionModeNoGlobalOffsetINTEL}},
        {SpvCapabilityFPGAKernelAttributesINTEL,
         .modes = {SpvExecutionModeNumSIMDWorkitemsINTEL,
                   SpvExecutionModeSchedulerTargetFmaxMhzINTEL}},
        {REGISTER_LIMITS,
         {"SPV_INTEL_maximum_registers"},
         .modes = {MAXIMUM_REGISTERS, NAMED_MAXIMUM_REGISTERS}},
    };
    drop_hints(m, hints, COUNT_OF(hints));
}

const Rule launch_hints_rule = {
    NAMED("launch-hints"),
    .run = drop_launch_hints,
    .summary = "remove Intel's kernel attributes and register limits",
    .explanation = "Some drivers refuse Intel's execution modes that bound a kernel's launch or "
                   "its registers. They are removed with their capabilities and extensions.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`requires unsupported capability 5892` or `6460`",
    .loses = "bounds on the launch and the registers",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0 to 2026.2.0"},
    .needs[RUSTICL] = {.evidence = "register limits crash 25.0, and are refused by 26.1"},
};
