/* LLVM writes pointer arithmetic as a chain over [N x i8]. In private memory IGC scales its index
 * by N a second time. A step over single bytes leaves it nothing to scale. */
#include "passes.h"
#include "transform/chains.h"

static Id flatten_chain(Module *m, const Inst *inst)
{
    Chain chain;
    if (!read_byte_chain(m, inst, &chain))
        return 0;
    return bitcast(m, inst->type, step_over(m, &chain, int_type(m, 8)));
}

void flatten_byte_chains(Module *m)
{
    if (may_have_byte_chains(m))
        lower_each_chain(m, flatten_chain);
}
