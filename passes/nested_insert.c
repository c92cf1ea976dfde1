/* An insert with several indices becomes a walk down to the innermost composite, and one insert
 * for each level on the way back up. */
#include "passes.h"
#include "transform/lower.h"

static Id flatten_insert(Module *m, const Inst *inst)
{
    const uint32_t *indices = inst->arg + 2;
    uint32_t depth = arg_count(inst) - 2;
    if (depth < 2)
        return 0;

    Id *levels = NEW(&m->scratch, Id, depth);
    levels[0] = inst->arg[1];
    for (uint32_t i = 1; i < depth; i++)
        levels[i] = extract(m, levels[i - 1], indices[i - 1]);
    Id value = inst->arg[0];
    while (depth--)
        value = insert(m, levels[depth], indices[depth], value);
    return value;
}

void flatten_inserts(Module *m)
{
    if (has_op(m, SpvOpTypeStruct) || has_op(m, SpvOpTypeArray))
        lower_each(m, SpvOpCompositeInsert, flatten_insert);
}
