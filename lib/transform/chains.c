#include "transform/chains.h"
#include "analysis/layout.h"

void lower_each_chain(Module *m, Lowering *lowering)
{
    FOR_EACH_IN_CLASS (inst, m, OP_CHAIN)
        lower_one(m, inst, lowering);
}

const char *why_chain_must_stay(Module *m, const Inst *inst)
{
    if (!is_pointer(m, inst->type))
        return "the chain gives a vector of pointers";
    return has_explicit_layout(m) ? EXPLICIT_LAYOUT : NULL;
}

Id emit_chain(Module *m, const Chain *chain, Id reached)
{
    static const uint32_t opcodes[2][2] = {{SpvOpAccessChain, SpvOpInBoundsAccessChain},
                                           {SpvOpPtrAccessChain, SpvOpInBoundsPtrAccessChain}};
    Id *args = NEW(&m->scratch, Id, 1 + chain->count);
    args[0] = cast_pointer(m, chain->base, chain->over);
    for (uint32_t i = 0; i < chain->count; i++)
        args[1 + i] = chain->indices[i];
    Id type = pointer_type(m, pointer_storage(m, chain->base), reached);
    return emit_words(m, opcodes[chain->has_element][chain->in_bounds], type, args,
                      1 + chain->count);
}
