#include "transform/lower.h"
#include "analysis/layout.h"

void lower_each(Module *m, uint32_t opcode, Lowering *lowering)
{
    FOR_EACH_OP (inst, m, opcode) {
        Edits *e = edits(m);
        if (word_count(inst) < 3 || id_get(&e->is_replaced, inst->id))
            continue;
        e->cursor = (Cursor){.offset = offset_of(m, inst), .rank = RANK_BEFORE};
        Id value = lowering(m, inst);
        if (value) {
            function_of(m, inst);
            replace_inst(m, inst, value);
            report_rewrite(m, inst);
        }
    }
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
