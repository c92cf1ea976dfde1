/* LLVM 23 writes the accuracy that OpenCL C asks of a division or a square root as a decoration.
 * Every driver gives that anyway, so it can go. Any other bound is a demand, and no hint. */
#include "hints/dropping.h"
#include "ir/features.h"
#include "rule.h"
#include "transform/lower.h"

enum { MAX_ERROR_CAPABILITY = 6169, MAX_ERROR = 6170 };

/* The bits of a float, in units in the last place. Positive floats compare as their bits do. */
enum { ULPS_1 = 0x3f800000, ULPS_1_5 = 0x3fc00000, ULPS_2_5 = 0x40200000, ULPS_3 = 0x40400000 };

static bool is_guaranteed(const Module *m, const Inst *decoration)
{
    const Inst *inst = def(m, word(decoration, DECORATE_TARGET));
    uint32_t bound = optional_word(decoration, DECORATE_DECORATION + 1);
    bool is_half = float_width(m, result_type(m, inst)) == 16;
    return (op(inst) == SpvOpFDiv && bound >= (is_half ? ULPS_1 : ULPS_2_5)) ||
           (opencl_op(m, inst) == OpenCLstd_Sqrt && bound >= (is_half ? ULPS_1_5 : ULPS_3));
}

static void drop_max_errors(Module *m)
{
    static const Hint hint = {
        MAX_ERROR_CAPABILITY, {"SPV_INTEL_fp_max_error"}, .decorations = {MAX_ERROR, MAX_ERROR}};
    if (!has_capability(m, MAX_ERROR_CAPABILITY))
        return;
    FOR_EACH_OP (inst, m, SpvOpDecorate) {
        if (word(inst, DECORATE_DECORATION) == MAX_ERROR && !is_guaranteed(m, inst)) {
            report_left(m, inst, "the accuracy may be more than OpenCL guarantees");
            return;
        }
    }
    drop_hints(m, &hint, 1);
}

const Rule max_error_rule = {
    NAMED("max-error"),
    .run = drop_max_errors,
    .summary = "remove bounds on the error that OpenCL guarantees anyway",
    .explanation =
        "Some drivers refuse SPV_INTEL_fp_max_error, which LLVM 23 uses for every division and "
        "square root. Bounds that are no tighter than OpenCL's own are removed.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`requires unsupported capability 6169`, or `spirv_to_nir failed`, on a kernel that "
               "divides",
    .advice = "build without SPV_INTEL_fp_max_error",
    .loses = "leave to be less accurate",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0", .absent_in = CPU_2024_2 | NEWER_CPUS},
    .needs[RUSTICL] = {.evidence = "crashes 25.0; refused by 26.1"},
};
