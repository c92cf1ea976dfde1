/* Older readers lack the pointer instructions of 1.4. Addresses are integers in a kernel. */
#include "rule.h"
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

static void lower_pointer_arithmetic(Module *m)
{
    lower_each(m, SpvOpPtrEqual, lower_pointer_operation);
    lower_each(m, SpvOpPtrNotEqual, lower_pointer_operation);
    lower_each(m, SpvOpPtrDiff, lower_pointer_operation);
}

const Rule pointer_compare_rule = {
    NAMED("pointer-compare"),
    .run = lower_pointer_arithmetic,
    .summary = "compare and subtract pointers as integers",
    .explanation = "Older readers refuse or crash on OpPtrEqual, OpPtrNotEqual and OpPtrDiff, even "
                   "where they claim SPIR-V 1.4. The pointers are converted to integers first.",
    .needs[INTEL_CPU] = {.evidence = "crashes 2024.2.1; later ones refuse a narrow difference"},
    .needs[INTEL_GPU] = {.evidence =
                             "refused by IGC 1.0.12504; later ones refuse a narrow difference"},
    .needs[POCL] = {.evidence = "7.1 refuses a narrow difference"},
};
