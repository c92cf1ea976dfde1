/* A byte chain into a variable of known type can step over that variable's own elements. The
 * address is the same, and IGC can then keep the variable in registers. */
#include "analysis/layout.h"
#include "analysis/uniformity.h"
#include "intel_gpu/byte_arrays.h"
#include "rule.h"

static Id retype_chain(Module *m, const Inst *inst)
{
    enum { MAX_DIMENSIONS = 16 };
    Chain chain;
    if (!read_byte_chain(m, inst, &chain))
        return 0;
    if (why_chain_must_stay(m, inst))
        return decline(m, inst, why_chain_must_stay(m, inst));
    const Inst *origin = def(m, pointer_origin(m, chain.base));
    Id type = is_a(origin, OP_VARIABLE) ? variable_type(m, origin) : 0;

    /* The largest element that fits, from rows down to single lanes. */
    for (int i = 0; i < MAX_DIMENSIONS && op(def(m, type)) == SpvOpTypeArray; i++) {
        type = member_type(m, type, 0);
        Layout element = layout_of(m, type);
        if (element.is_known && element.size > 1 && !element.wraps_bytes &&
            moves_in_units(m, &chain, element.size))
            return bitcast(m, inst->type, step_over(m, &chain, type));
    }
    return 0;
}

/* In registers, a write at an index that differs among the lanes takes one move for each. */
static IdMap find_scattering_chains(Module *m)
{
    IdMap found = id_map(m, &m->scratch);
    FOR_EACH_OP (store, m, SpvOpStore) {
        const Inst *pointer = def(m, word(store, STORE_POINTER));
        pointer = op(pointer) == SpvOpBitcast ? def(m, pointer->arg[0]) : pointer;
        Chain chain;
        for (uint32_t i = 0; read_byte_chain(m, pointer, &chain) && i < chain.count; i++) {
            if (may_diverge(m, chain.indices[i]))
                id_set(&found, pointer->id, true);
        }
    }
    return found;
}

static void retype_byte_chains(Module *m)
{
    if (!may_have_byte_chains(m))
        return;
    IdMap scatters = find_scattering_chains(m);
    FOR_EACH_IN_CLASS (chain, m, OP_CHAIN) {
        if (!id_get(&scatters, chain->id))
            lower_one(m, chain, retype_chain);
    }
}

const Rule typed_chains_rule = {
    NAMED("typed-chains"),
    .run = retype_byte_chains,
    .summary = "index a private table by its own element type",
    .explanation =
        "This cures the bug of byte-chains in a better way, where the chain is known to point into "
        "an array variable whose elements fit its steps. IGC can then keep the table in registers.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "code from LLVM 23 reads the wrong element of a private array",
    .advice = "drop the Offset and ArrayStride decorations, or make them match OpenCL C's layout",
    .needs[INTEL_GPU] = {.evidence = "the IR of IGC 2.40 reads the wrong element"},
};
