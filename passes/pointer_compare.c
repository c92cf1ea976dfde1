/* Older readers lack the pointer instructions of 1.4. Addresses are integers in a kernel. */
#include "passes.h"
#include "transform/lower.h"

static Id address(Module *m, Id pointer)
{
    return EMIT(m, SpvOpConvertPtrToU, int_type(m, m->pointer_width), pointer);
}

static Id lower_pointer_operation(Module *m, const Inst *inst)
{
    Id a = address(m, inst->arg[0]);
    Id b = address(m, inst->arg[1]);
    if (op(inst) != SpvOpPtrDiff)
        return compare(m, op(inst) == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual, a, b);

    /* The difference counts elements, or bytes for an untyped pointer. */
    Id element = pointee(m, type_of(m, inst->arg[0]));
    Id difference = binary(m, SpvOpISub, a, b);
    if (element)
        difference = binary(m, SpvOpSDiv, difference, size_of(m, element));
    return resize_signed(m, difference, int_width(m, inst->type));
}

void lower_pointer_arithmetic(Module *m)
{
    lower_each(m, SpvOpPtrEqual, lower_pointer_operation);
    lower_each(m, SpvOpPtrNotEqual, lower_pointer_operation);
    lower_each(m, SpvOpPtrDiff, lower_pointer_operation);
}
