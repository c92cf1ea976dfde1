/* The two conversions of SPV_INTEL_bfloat16_conversion, between floats and 16-bit integers. */
#include "features/declarations.h"
#include "features/small_floats.h"
#include "rule.h"

static const Feature conversion = {{CAPABILITY_BFLOAT16_CONVERSION},
                                   {"SPV_INTEL_bfloat16_conversion"}};

static Id lower_conversion(Module *m, const Inst *inst)
{
    bool narrows = op(inst) == OP_CONVERT_F_TO_BF_16_INTEL;
    Id value = optional_word(inst, 3);
    Id floats = narrows ? type_of(m, value) : inst->type;
    Id bits = narrows ? inst->type : type_of(m, value);
    if (float_width(m, floats) != 32 || int_width(m, bits) != 16 ||
        lane_count(m, floats) != lane_count(m, bits))
        malformed(m, inst, "does not convert between floats and 16-bit integers");
    return narrows ? narrow_from_float(m, bits, value, SpvFPRoundingModeRTE)
                   : widen_to_float(m, value);
}

static void lower_conversions(Module *m)
{
    lower_each(m, OP_CONVERT_F_TO_BF_16_INTEL, lower_conversion);
    lower_each(m, OP_CONVERT_BF_16_TO_FINTEL, lower_conversion);
    drop_feature(m, &conversion);
}

const Rule bfloat16_conversion_rule = {
    NAMED_FEATURE("bfloat16-conversion"),
    .run = lower_conversions,
    .summary = "convert to and from bfloat16 with integers",
    .explanation = "Only Intel's CPU runtime and the newest IGC read OpConvertFToBF16INTEL and "
                   "OpConvertBF16ToFINTEL. Each becomes a shift, with rounding to nearest even.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`Cannot find symbol` with `intel_convert_bfloat16_as_ushort`",
    .needless_with = "cl_intel_bfloat16_conversions",
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504 and 1.0.17791"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "25.0 crashes, and 26.1 refuses it"},
};
