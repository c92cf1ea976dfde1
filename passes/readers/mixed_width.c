/* SPIR-V lets a shift's amount and a bit count's result have any width. LLVM does not, and readers
 * hand them over as they are. */
#include "rule.h"
#include "transform/lower.h"

static bool widths_differ(const Module *m, Id type, Id value)
{
    Id other = type_of(m, value);
    return other != type && int_width(m, type) && int_width(m, other) &&
           int_width(m, type) != int_width(m, other);
}

/* An amount that does not survive narrowing had no defined result. */
static Id lower_shift(Module *m, const Inst *shift)
{
    if (!widths_differ(m, shift->type, shift->arg[1]))
        return 0;
    Id amount = resize_unsigned(m, shift->arg[1], int_width(m, shift->type));
    return EMIT(m, op(shift), shift->type, shift->arg[0], amount);
}

static Id lower_bit_count(Module *m, const Inst *inst)
{
    if (!widths_differ(m, inst->type, inst->arg[0]))
        return 0;
    Id count = EMIT(m, SpvOpBitCount, type_of(m, inst->arg[0]), inst->arg[0]);
    return EMIT(m, SpvOpUConvert, inst->type, count);
}

static void match_operand_widths(Module *m)
{
    lower_each(m, SpvOpShiftLeftLogical, lower_shift);
    lower_each(m, SpvOpShiftRightLogical, lower_shift);
    lower_each(m, SpvOpShiftRightArithmetic, lower_shift);
    lower_each(m, SpvOpBitCount, lower_bit_count);
}

const Rule mixed_width_rule = {
    NAMED("mixed-width"),
    .run = match_operand_widths,
    .summary = "give shifts and bit counts operands of one width",
    .explanation =
        "SPIR-V lets a shift's amount and a bit count's result differ in width from the value. "
        "Drivers refuse the first and miscompute the second. An explicit conversion is added.",
    .effects = SPVL_WRONG_RESULTS | SPVL_REFUSAL,
    .symptom = "`Invalid record`, `Both operands to a binary operator are not of the same type`, "
               "or a wrong bit count",
    .needs[INTEL_CPU] = {.evidence = "refused or wrong on 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "IGC 1.0.12504 and 2.40 make ill-typed IR of such a shift"},
    .needs[POCL] = {.evidence = "7.1 refuses such a shift"},
};
