#include "features/masks.h"
#include "features/formulas.h"

static bool is_mask_of(const Module *m, Id integer, Id booleans)
{
    return is_bool(m, booleans) && is_vector(m, booleans) && !is_vector(m, integer) &&
           int_width(m, integer) == lane_count(m, booleans) &&
           lane_count(m, booleans) - 1 < MAX_LANES;
}

Id expand_mask_cast(Module *m, const Inst *cast)
{
    Id value = cast->arg[0], from = type_of(m, value);
    if (is_mask_of(m, from, cast->type)) {
        Id lanes[MAX_LANES];
        for (uint32_t i = 0; i < lane_count(m, cast->type); i++)
            lanes[i] =
                compare_with(m, SpvOpINotEqual, binary_with(m, SpvOpBitwiseAnd, value, 1U << i), 0);
        return from_lanes(m, cast->type, lanes);
    }
    if (!is_mask_of(m, cast->type, from))
        return 0;
    Id zero = constant(m, cast->type, 0), mask = 0;
    for (uint32_t i = 0; i < lane_count(m, from); i++) {
        Id lane = extract(m, value, i), bit = choose(m, lane, like(m, zero, 1U << i), zero);
        mask = mask ? binary(m, SpvOpBitwiseOr, mask, bit) : bit;
    }
    return mask;
}
