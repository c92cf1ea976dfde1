/* These mean nothing to a CPU or a GPU, but their readers refuse them. */
#include "hints/dropping.h"
#include "rule.h"

#define OF_EITHER_VENDOR(topic)                 \
    {                                           \
        "SPV_INTEL_" topic, "SPV_ALTERA_" topic \
    }

static void drop_fpga_hints(Module *m)
{
    static const Hint hints[] = {
        {SpvCapabilityFPGALoopControlsINTEL, OF_EITHER_VENDOR("fpga_loop_controls"),
         .loop_control = 0xffff0000},
        {SpvCapabilityFPGAMemoryAttributesINTEL, OF_EITHER_VENDOR("fpga_memory_attributes"),
         .decorations = {SpvDecorationRegisterINTEL, SpvDecorationForcePow2DepthINTEL}},
        {SpvCapabilityFPGAMemoryAccessesINTEL, OF_EITHER_VENDOR("fpga_memory_accesses"),
         .decorations = {SpvDecorationBurstCoalesceINTEL, SpvDecorationPrefetchINTEL}},
        {SpvCapabilityFPGABufferLocationINTEL, OF_EITHER_VENDOR("fpga_buffer_location"),
         .decorations = {SpvDecorationBufferLocationINTEL, SpvDecorationBufferLocationINTEL}},
        {SpvCapabilityLoopFuseINTEL, OF_EITHER_VENDOR("loop_fuse"),
         .decorations = {SpvDecorationFuseLoopsInFunctionINTEL,
                         SpvDecorationFuseLoopsInFunctionINTEL}},
        {SpvCapabilityFPGAInvocationPipeliningAttributesINTEL,
         OF_EITHER_VENDOR("fpga_invocation_pipelining_attributes"),
         .decorations = {SpvDecorationInitiationIntervalINTEL, SpvDecorationPipelineEnableINTEL}},
        {SpvCapabilityFPGARegINTEL, OF_EITHER_VENDOR("fpga_reg"),
         .opcodes = {SpvOpFPGARegINTEL, SpvOpFPGARegINTEL}},
        {SpvCapabilityRuntimeAlignedAttributeINTEL, OF_EITHER_VENDOR("runtime_aligned"),
         .attribute = SpvFunctionParameterAttributeRuntimeAlignedINTEL},
    };
    drop_hints(m, hints, COUNT_OF(hints));
}

const Rule fpga_hints_rule = {
    NAMED("fpga-hints"),
    .run = drop_fpga_hints,
    .summary = "remove hints that only an FPGA compiler reads",
    .explanation =
        "Drivers for other devices refuse Intel's FPGA hints on loops, memories, arguments and "
        "pipelines. They are removed with their capabilities and extensions.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`is only supported on FPGA emulator`, or `requires unsupported capability 5888`",
    .loses = "hints for FPGAs",
    .needs[INTEL_CPU] = {.evidence = "loop controls are refused by 2023.2.0 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "RuntimeAligned crashes IGC 1.0.12504; 2.40 refuses it"},
    .needs[RUSTICL] = {.evidence = "crashes 25.0; refused by 26.1"},
};
