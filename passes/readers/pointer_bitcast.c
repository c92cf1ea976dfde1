/* SPIR-V's OpBitcast goes between pointers and integers. LLVM's does not, and older readers hand
 * it over as it is. */
#include "rule.h"
#include "transform/lower.h"

static bool holds_address(const Module *m, Id type)
{
    return int_width(m, type) * (uint64_t)lane_count(m, type) == m->pointer_width;
}

static Id lower_bitcast(Module *m, const Inst *inst)
{
    Id from = type_of(m, inst->arg[0]), to = inst->type;
    if (is_pointer(m, to) && holds_address(m, from)) {
        Id address = is_vector(m, from) ? bitcast(m, int_type(m, m->pointer_width), inst->arg[0])
                                        : inst->arg[0];
        return EMIT(m, SpvOpConvertUToPtr, to, address);
    }
    if (holds_address(m, to) && is_pointer(m, from))
        return bitcast(m, to,
                       EMIT(m, SpvOpConvertPtrToU, int_type(m, m->pointer_width), inst->arg[0]));
    return 0;
}

static void lower_pointer_bitcasts(Module *m)
{
    lower_each(m, SpvOpBitcast, lower_bitcast);
}

const Rule pointer_bitcast_rule = {
    NAMED("pointer-bitcast"),
    .run = lower_pointer_bitcasts,
    .summary = "convert between pointers and integers without OpBitcast",
    .explanation = "Older readers make invalid LLVM IR of an OpBitcast between a pointer and an "
                   "integer or a vector. It becomes OpConvertPtrToU or OpConvertUToPtr.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Invalid cast` where a pointer becomes an integer, or an integer a pointer",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0 and 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "IGC 1.0.12504 refuses the version that a vector needs"},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0", .absent_in = POCL_7_1},
};
