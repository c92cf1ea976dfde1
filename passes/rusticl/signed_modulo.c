/* Mesa 25.0 gets OpSMod wrong once it sees that the divisor is a negative constant. */
#include "rule.h"
#include "transform/lower.h"

/* A remainder has the dividend's sign. Where that is not the divisor's, one more divisor turns it.
 */
static Id lower_modulo(Module *m, const Inst *inst)
{
    Id divisor = inst->arg[1];
    int64_t number;
    if (!int_width(m, inst->type) || type_of(m, divisor) != inst->type ||
        (signed_literal(m, divisor, &number) && number > 0))
        return 0;
    Id zero = null_constant(m, inst->type);
    Id remainder = EMIT(m, SpvOpSRem, inst->type, inst->arg[0], divisor);
    Id signs_differ =
        compare(m, SpvOpSLessThan, binary(m, SpvOpBitwiseXor, remainder, divisor), zero);
    Id turns =
        binary(m, SpvOpLogicalAnd, signs_differ, compare(m, SpvOpINotEqual, remainder, zero));
    return choose(m, turns, binary(m, SpvOpIAdd, remainder, divisor), remainder);
}

static void lower_signed_modulo(Module *m)
{
    lower_each(m, SpvOpSMod, lower_modulo);
}

const Rule signed_modulo_rule = {
    NAMED("signed-modulo"),
    .run = lower_signed_modulo,
    .summary = "compute OpSMod from OpSRem",
    .explanation =
        "rusticl 25.0 miscomputes OpSMod by a negative constant, which any divisor may become. "
        "Unless the divisor is a positive literal, it becomes OpSRem and a correction of the sign.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a modulo by a negative number is wrong",
    .needs[RUSTICL] = {.evidence = "wrong results on 25.0", .absent_in = RUSTICL_26_1},
};
