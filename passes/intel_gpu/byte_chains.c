/* LLVM writes pointer arithmetic as a chain over [N x i8]. In private memory IGC scales its index
 * by N a second time. A step over single bytes leaves it nothing to scale. */
#include "intel_gpu/byte_arrays.h"
#include "rule.h"

static Id flatten_chain(Module *m, const Inst *inst)
{
    Chain chain;
    if (!read_byte_chain(m, inst, &chain))
        return 0;
    if (why_chain_must_stay(m, inst))
        return decline(m, inst, why_chain_must_stay(m, inst));
    return bitcast(m, inst->type, step_over(m, &chain, int_type(m, 8)));
}

static void flatten_byte_chains(Module *m)
{
    if (may_have_byte_chains(m))
        lower_each_chain(m, flatten_chain);
}

const Rule byte_chains_rule = {
    NAMED("byte-chains"),
    .run = flatten_byte_chains,
    .summary = "turn chains over [N x i8] into byte offsets",
    .explanation = "LLVM writes pointer arithmetic as an access chain over an array of N bytes. In "
                   "private memory IGC scales the index N times too far, and silently reads the "
                   "wrong element. The chain becomes one step over single bytes.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "code from LLVM 23 reads the wrong element through a pointer to private memory",
    .advice = "drop the Offset and ArrayStride decorations, or make them match OpenCL C's layout",
    .needs[INTEL_GPU] = {.evidence = "the IR of IGC 2.40 reads the wrong element"},
};
