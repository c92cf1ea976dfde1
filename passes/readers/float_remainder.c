/* Intel's CPU runtime cannot link LLVM's frem, but has OpenCL's fmod. */
#include "rule.h"
#include "transform/lower.h"

/* fmod takes the sign of the dividend, OpFMod that of the divisor. Where they differ, adding the
 * divisor moves the remainder across zero. The signs are compared because a product could
 * underflow. */
static Id give_sign_of_divisor(Module *m, Id remainder, Id divisor)
{
    Id zero = null_constant(m, type_of(m, divisor));
    Id is_below = compare(m, SpvOpFOrdLessThan, remainder, zero);
    Id is_above = compare(m, SpvOpFOrdGreaterThan, remainder, zero);
    Id signs_differ = choose(m, compare(m, SpvOpFOrdLessThan, divisor, zero), is_above, is_below);
    return choose(m, signs_differ, binary(m, SpvOpFAdd, remainder, divisor), remainder);
}

static Id lower_remainder(Module *m, const Inst *inst)
{
    if (!is_opencl_number(m, inst->type))
        return decline(m, inst, "OpenCL has no fmod for this type");
    /* FPFastMathMode suits no select, nor an OpExtInst before 1.6. */
    transfer_annotations(m, inst->id, DROP_FAST_MATH, 0);
    Id remainder = opencl(m, OpenCLstd_Fmod, inst->arg[0], inst->arg[1]);
    return op(inst) == SpvOpFRem ? remainder : give_sign_of_divisor(m, remainder, inst->arg[1]);
}

static void lower_float_remainder(Module *m)
{
    lower_each(m, SpvOpFRem, lower_remainder);
    lower_each(m, SpvOpFMod, lower_remainder);
}

const Rule float_remainder_rule = {
    NAMED("float-remainder"),
    .run = lower_float_remainder,
    .summary = "compute OpFRem and OpFMod with fmod",
    .explanation = "Drivers turn OpFRem and OpFMod into a call of the C library's fmod, which they "
                   "find only if the host program has loaded libm. Intel's CPU runtime 2025.3 also "
                   "lacks the vectorized form. Both become OpenCL's "
                   "fmod, OpFMod with a correction that gives the result the divisor's sign.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`Symbols not found` with `fmodf` or `__svml_fmodf8`, or `undefined symbol: fmodf`",
    .advice = "compute the remainder in half, float or double",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 to 2026.2.0"},
    .needs[POCL] = {.evidence = "crashes 5.0 and 6.0"},
};
