/* Readers built on LLVM take the cast, and rusticl validates. */
#include "features/masks.h"
#include "rule.h"
#include "transform/lower.h"

static void lower_mask_casts(Module *m)
{
    bool has_boolean_vector = false;
    FOR_EACH_OP (type, m, SpvOpTypeVector)
        has_boolean_vector |= is_bool(m, word(type, TYPE_VECTOR_RESULT));
    if (has_boolean_vector)
        lower_each(m, SpvOpBitcast, expand_mask_cast);
}

const Rule mask_casts_rule = {
    NAMED_FEATURE("mask-casts"),
    .run = lower_mask_casts,
    .summary = "convert between a vector of booleans and its bits with arithmetic",
    .explanation = "llvm-spirv writes an OpBitcast between a vector of booleans and an integer, "
                   "which is not valid. It becomes a select or a test for each lane.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Expected input to be a pointer or int or float vector or scalar: Bitcast`",
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
