/* Where both a uniform branch and a divergent one decide whether a block runs, the vectorizer of
 * Intel's older CPU runtime can merge the wrong values after it. It is right if both look
 * divergent. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/uniformity.h"
#include "intel_cpu/joins.h"
#include "intel_cpu/scalar.h"
#include "rule.h"
#include "transform/hide.h"

/* A branch that decides on a barrier must not seem to diverge. See tangled-barriers. */
static void disguise_branches(Module *m, Cfg *cfg)
{
    MixedJoins joins = find_mixed_joins(m, cfg);
    FOR_EACH (uint32_t, branch, joins.branches) {
        const Block *block = &cfg->items[*branch];
        if (!joins.decides_on_barrier[*branch] && !is_visibly_divergent(m, test_of(block)))
            make_look_divergent(m, block->terminator);
    }
}

static void disguise_mixed_joins(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(branching_functions(m), function->begin->id) && may_run(m, function) &&
            !stays_scalar(m, function))
            disguise_branches(m, cfg_of(m, function));
    }
}

const Rule mixed_joins_rule = {
    NAMED("mixed-joins"),
    .run = disguise_mixed_joins,
    .summary = "make all branches to a divergent block look divergent",
    .explanation =
        "Where both a uniform branch and a divergent one lead to a block, as after an early return "
        "inside a uniform `if`, Intel's older CPU runtime can merge the wrong values. The uniform "
        "test is made to look as if it depended on the local id.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "wrong values after an early `return` inside a uniform `if`",
    .advice = "declare the built-in ids and sizes as vectors of three size_t",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1", .absent_in = NEWER_CPUS},
};
