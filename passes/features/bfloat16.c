/* The type of SPV_KHR_bfloat16 becomes the 16-bit integer with the same bits. */
#include "features/declarations.h"
#include "features/promotion.h"
#include "features/retype.h"
#include "features/small_floats.h"
#include "rule.h"

static const Feature bfloat16 = {
    {CAPABILITY_BFLOAT16, CAPABILITY_BFLOAT16_DOT_PRODUCT, CAPABILITY_BFLOAT16_ARITHMETIC},
    {"SPV_KHR_bfloat16", "SPV_INTEL_bfloat16_arithmetic"}};

static Id bits_type(Module *m, Id type)
{
    return shaped_like(m, type, int_type(m, 16));
}

static bool rewrite(Module *m, const Inst *inst)
{
    bool is_atomic_move = op(inst) == SpvOpAtomicLoad || op(inst) == SpvOpAtomicStore ||
                          op(inst) == SpvOpAtomicExchange;
    return only_moves(inst) || is_atomic_move || op(inst) == SpvOpBitcast || promote(m, inst);
}

static void lower_bfloat16(Module *m)
{
    static const Retyping to_bits = {SpvOpTypeFloat, is_bfloat16, bits_type, false, rewrite};
    if (retype(m, &to_bits))
        drop_feature(m, &bfloat16);
}

const Rule bfloat16_rule = {
    NAMED_FEATURE("bfloat16"),
    .run = lower_bfloat16,
    .summary = "keep bfloat16 values as 16-bit integers",
    .explanation = "Drivers refuse the bfloat16 type, or take it for half. Its values become their "
                   "bits, arithmetic is done in float, and conversions round with integers.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`unsupported capability 5116`",
    .advice = "convert to float before that instruction",
    .needless_with = "SPV_KHR_bfloat16 SPV_INTEL_bfloat16_arithmetic",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0"},
    .needs[RUSTICL] = {.evidence = "25.0 refuses it, and 26.1 crashes"},
};
