/* Readers turn a whole index list into LLVM's extractvalue, which cannot enter a vector. */
#include "passes.h"
#include "transform/lower.h"

static Id split_extract(Module *m, const Inst *inst)
{
    uint32_t last = arg_count(inst) - 1;
    if (last < 2)
        return 0;
    Id type = type_of(m, inst->arg[0]);
    for (uint32_t i = 1; i < last; i++)
        type = member_type(m, type, inst->arg[i]);
    if (!is_vector(m, type))
        return 0;
    return extract(m, emit_words(m, SpvOpCompositeExtract, type, inst->arg, last), inst->arg[last]);
}

void split_vector_extracts(Module *m)
{
    if (has_op(m, SpvOpTypeStruct) || has_op(m, SpvOpTypeArray))
        lower_each(m, SpvOpCompositeExtract, split_extract);
}
