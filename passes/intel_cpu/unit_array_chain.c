/* A loop optimizer crashes on a run-time index into an array of length one. The chain is cut
 * there, and the index becomes pointer arithmetic on the element, which gives the same address. */
#include "rule.h"
#include "transform/chains.h"

static bool is_unit_array(const Module *m, Id type)
{
    return op(def(m, type)) == SpvOpTypeArray && member_count(m, type) == 1;
}

static bool is_bad_step(const Module *m, const Chain *chain, uint32_t position, Id type)
{
    return is_unit_array(m, type) && !(chain->has_element && position == 0) &&
           !is_literal(m, chain->indices[position]);
}

/* Writes `piece` up to the index at `end`, where it has reached `type`. */
static Id emit_piece(Module *m, Chain piece, const Id *end, Id type)
{
    piece.count = (uint32_t)(end - piece.indices);
    return piece.count ? emit_chain(m, &piece, type) : piece.base;
}

static Id cut_chain(Module *m, const Inst *inst)
{
    Chain chain;
    if (!read_chain(m, inst, &chain))
        return 0;
    Chain piece = chain;
    Id type = chain.over;
    bool is_cut = false;
    for (uint32_t i = 0; i < chain.count; type = step_type(m, &chain, i++, type)) {
        if (is_bad_step(m, &chain, i, type)) {
            if (why_chain_must_stay(m, inst))
                return decline(m, inst, why_chain_must_stay(m, inst));
            piece.base = emit_piece(m, piece, chain.indices + i, type);
            piece.over = member_type(m, type, 0);
            piece.indices = chain.indices + i;
            piece.has_element = is_cut = true;
        }
    }
    if (!is_cut)
        return 0;
    return bitcast(m, inst->type, emit_piece(m, piece, chain.indices + chain.count, type));
}

static void bypass_unit_arrays(Module *m)
{
    FOR_EACH_OP (array, m, SpvOpTypeArray) {
        if (is_unit_array(m, word(array, TYPE_ARRAY_RESULT))) {
            lower_each_chain(m, cut_chain);
            return;
        }
    }
}

const Rule unit_array_chain_rule = {
    NAMED("unit-array-chain"),
    .run = bypass_unit_arrays,
    .summary = "do not index an array of length one at run time",
    .explanation =
        "Intel's CPU runtime can crash on a loop whose access chain has a run-time index into an "
        "array of length one. The chain is cut there and goes on by pointer arithmetic.",
    .effects = SPVL_CRASH,
    .symptom = "a crash in `VPlanTTICostModel::getLoadStoreIndexSize`",
    .advice = "drop the Offset and ArrayStride decorations, or make them match OpenCL C's layout",
    .needs[INTEL_CPU] = {.evidence = "crashes 2024.2.1", .absent_in = NEWER_CPUS},
};
