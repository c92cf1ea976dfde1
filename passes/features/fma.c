/* SPV_KHR_fma gives an opcode to what OpenCL.std always had. */
#include "features/declarations.h"
#include "rule.h"
#include "transform/lower.h"

static const Feature fma_feature = {{CAPABILITY_FMA}, {"SPV_KHR_fma"}};

static Id lower_fma(Module *m, const Inst *inst)
{
    if (arg_count(inst) != 3)
        malformed(m, inst, "does not have three operands");
    return EMIT(m, SpvOpExtInst, inst->type, opencl_import(m), OpenCLstd_Fma, inst->arg[0],
                inst->arg[1], inst->arg[2]);
}

static void lower_fmas(Module *m)
{
    lower_each(m, OP_FMA, lower_fma);
    drop_feature(m, &fma_feature);
}

const Rule fma_rule = {
    NAMED_FEATURE("fma"),
    .run = lower_fmas,
    .summary = "write OpFmaKHR as OpenCL's fma",
    .explanation = "Nearly all drivers refuse SPV_KHR_fma. OpenCL's fma rounds once too.",
    .effects = SPVL_REFUSAL,
    .symptom = "`unknown extension 'SPV_KHR_fma'`, or `unsupported capability 6030`",
    .needless_with = "SPV_KHR_fma",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1, unless that is built on LLVM 21"},
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
