/* Intel's CPU runtime garbles the lanes of a vector of three that passes through a call which it
 * has not inlined. */
#include "analysis/calls.h"
#include "ir/types.h"
#include "rule.h"
#include "transform/inlining.h"

static bool passes_triple(const Module *m, const Function *function)
{
    const Inst *type = def(m, word(function->begin, FUNCTION_FUNCTION_TYPE));
    for (uint32_t i = TYPE_FUNCTION_RETURN_TYPE; i < word_count(type); i++) {
        if (lane_count(m, word(type, i)) == 3)
            return true;
    }
    return false;
}

static void inline_triple_calls(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        if (is_dont_inline(function) && function->entry && passes_triple(m, function) &&
            has_role(m, function, CALLED) && !is_kernel(m, function))
            demand_inlining(m, function);
    }
}

const Rule triple_calls_rule = {
    NAMED("triple-calls"),
    .run = inline_triple_calls,
    .summary = "inline a DontInline function that takes or returns a 3-vector",
    .explanation = "Intel's CPU runtime garbles a vector of three that passes through a call which "
                   "it may not inline, and clang marks every function DontInline at -O0. Such a "
                   "function is marked Inline.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "at -O0 or with noinline, a function gets or returns the wrong `float3` or `int3`",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2023.2.0 to 2026.2.0"},
};
