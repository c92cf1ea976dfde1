#include "transform/lower.h"
#include "analysis/layout.h"

void finish_lowering(Module *m, const Inst *inst, Id value)
{
    function_of(m, inst);
    replace_inst(m, inst, value);
    report_rewrite(m, inst);
}

Id size_of(Module *m, Id type)
{
    Id size_type = int_type(m, m->pointer_width);
    Layout layout = layout_of(m, type);
    if (layout.is_known)
        return constant(m, size_type, layout.size);

    /* Only the driver knows, so ask it for the address of element 1 of an array at 0. */
    Id pointer = pointer_type(m, SpvStorageClassCrossWorkgroup, type);
    Id start = null_constant(m, pointer);
    Id second = EMIT(m, SpvOpPtrAccessChain, pointer, start, constant(m, size_type, 1));
    return EMIT(m, SpvOpConvertPtrToU, size_type, second);
}
