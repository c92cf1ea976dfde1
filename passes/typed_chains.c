/* A byte chain into a variable of known type can step over that variable's own elements. The
 * address is the same, and IGC can then keep the variable in registers. */
#include "analysis/layout.h"
#include "passes.h"
#include "transform/chains.h"

static Id retype_chain(Module *m, const Inst *inst)
{
    enum { MAX_DIMENSIONS = 16 };
    Chain chain;
    if (!read_byte_chain(m, inst, &chain))
        return 0;
    const Inst *origin = def(m, pointer_origin(m, chain.base));
    Id type = op(origin) == SpvOpVariable ? pointee(m, origin->type) : 0;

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

void retype_byte_chains(Module *m)
{
    if (may_have_byte_chains(m))
        lower_each_chain(m, retype_chain);
}
