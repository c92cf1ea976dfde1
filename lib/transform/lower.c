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

void emit_copy(Module *m, Id type, Id to, Id from, const uint32_t *operands, uint32_t count)
{
    Layout layout = layout_of(m, type);
    if (layout.is_known && !layout.size)
        return; /* a constant size of 0 is invalid */
    Id size = size_of(m, type);
    uint32_t *copy = insert_at(m, &edits(m)->cursor, SpvOpCopyMemorySized,
                               COPY_MEMORY_SIZED_MEMORY_ACCESS + count);
    copy[COPY_MEMORY_SIZED_TARGET] = to;
    copy[COPY_MEMORY_SIZED_SOURCE] = from;
    copy[COPY_MEMORY_SIZED_SIZE] = size;
    for (uint32_t i = 0; i < count; i++)
        copy[COPY_MEMORY_SIZED_MEMORY_ACCESS + i] = operands[i];
}

Id decline(Module *m, const Inst *inst, const char *reason)
{
    report_left(m, inst, "%s", reason);
    return 0;
}
