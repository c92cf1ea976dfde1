/* Intel's CPU runtime cannot link LLVM's frem, but has OpenCL's fmod. */
#include "passes.h"
#include "transform/lower.h"

static Id lower_frem(Module *m, const Inst *inst)
{
    return opencl(m, OpenCLstd_Fmod, inst->arg[0], inst->arg[1]);
}

/* fmod takes the sign of the dividend, OpFMod that of the divisor. Where they differ, adding the
 * divisor moves the remainder across zero. The signs are compared because a product could
 * underflow. */
static Id lower_fmod(Module *m, const Inst *inst)
{
    Id divisor = inst->arg[1];
    Id zero = null_constant(m, inst->type);
    Id remainder = opencl(m, OpenCLstd_Fmod, inst->arg[0], divisor);
    Id is_below = compare(m, SpvOpFOrdLessThan, remainder, zero);
    Id is_above = compare(m, SpvOpFOrdGreaterThan, remainder, zero);
    Id signs_differ = choose(m, compare(m, SpvOpFOrdLessThan, divisor, zero), is_above, is_below);
    bequeath(m, inst->id, DROP_FAST_MATH, 0);
    return choose(m, signs_differ, binary(m, SpvOpFAdd, remainder, divisor), remainder);
}

void lower_float_remainder(Module *m)
{
    lower_each(m, SpvOpFRem, lower_frem);
    lower_each(m, SpvOpFMod, lower_fmod);
}
