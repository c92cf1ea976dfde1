/* LLVM's producers expand a funnel shift to `a << n | b >> (width - n)`, and count on a shift by
 * the whole width giving 0. SPIR-V leaves that undefined, and Mesa shifts by nothing. */
#include "rule.h"
#include "transform/lower.h"

static bool equals(const Module *m, Id value, uint64_t number)
{
    uint64_t bits;
    return literal_bits(m, value, &bits) && bits == number;
}

static bool is_reduced_to_width(const Module *m, Id amount, uint32_t width)
{
    const Inst *inst = def(m, amount);
    return (op(inst) == SpvOpUMod && equals(m, inst->arg[1], width)) ||
           (op(inst) == SpvOpBitwiseAnd && equals(m, inst->arg[1], width - 1));
}

/* By 1 and then by `width - 1 - n`, which is the same for every n but 0. */
static Id shift_in_two_steps(Module *m, const Inst *shift)
{
    const Inst *rest = def(m, shift->arg[1]);
    if (op(rest) != SpvOpISub)
        return 0;
    uint32_t width = int_width(m, shift->type);
    if (width < 2 || !int_width(m, rest->type) || !equals(m, rest->arg[0], width) ||
        !is_reduced_to_width(m, rest->arg[1], width))
        return 0;
    Id first = EMIT(m, op(shift), shift->type, shift->arg[0], constant(m, rest->type, 1));
    Id amount = EMIT(m, SpvOpISub, rest->type, constant(m, rest->type, width - 1), rest->arg[1]);
    return EMIT(m, op(shift), shift->type, first, amount);
}

static void split_whole_width_shifts(Module *m)
{
    lower_each(m, SpvOpShiftLeftLogical, shift_in_two_steps);
    lower_each(m, SpvOpShiftRightLogical, shift_in_two_steps);
}

const Rule funnel_shift_rule = {
    NAMED("funnel-shift"),
    .run = split_whole_width_shifts,
    .summary = "split the shift of a funnel shift that may be by the whole width",
    .explanation =
        "LLVM's helper for a funnel shift by 0 shifts by the whole width, and expects 0. That is "
        "undefined, and rusticl gives another value. The shift is made in two steps.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a shift across two words is wrong when its amount is 0",
    .needs[RUSTICL] = {.evidence = "wrong results on 25.0 and 26.1"},
};
