/* Older readers lack the pointer instructions of 1.4. Addresses are integers in a kernel. */
#include "analysis/layout.h"
#include "rule.h"
#include "transform/lower.h"

static Id address(Module *m, Id pointer)
{
    Id type = shaped_like(m, type_of(m, pointer), int_type(m, m->pointer_width));
    return EMIT(m, SpvOpConvertPtrToU, type, pointer);
}

static Id lower_comparison(Module *m, const Inst *inst)
{
    Id a = address(m, inst->arg[0]);
    Id b = address(m, inst->arg[1]);
    return compare(m, op(inst) == SpvOpPtrEqual ? SpvOpIEqual : SpvOpINotEqual, a, b);
}

/* The difference counts elements, or bytes for an untyped pointer. */
static Id lower_difference(Module *m, const Inst *inst)
{
    Id pointers = type_of(m, inst->arg[0]), element = pointee(m, lane_type(m, pointers));
    Layout layout = element ? layout_of(m, element) : (Layout){.size = 1, .is_known = true};
    if (has_explicit_layout(m))
        return decline(m, inst, EXPLICIT_LAYOUT);
    if (layout.is_known ? !layout.size : is_vector(m, pointers))
        return decline(m, inst, "the size of an element is 0, or known only to the driver");

    Id a = address(m, inst->arg[0]);
    Id count = binary(m, SpvOpISub, a, address(m, inst->arg[1]));
    if (!layout.is_known)
        count = binary(m, SpvOpSDiv, count, size_of(m, element));
    else if (layout.size > 1)
        count = binary_with(m, SpvOpSDiv, count, layout.size);
    return resize_signed(m, count, int_width(m, inst->type));
}

static void lower_pointer_arithmetic(Module *m)
{
    lower_each(m, SpvOpPtrEqual, lower_comparison);
    lower_each(m, SpvOpPtrNotEqual, lower_comparison);
    lower_each(m, SpvOpPtrDiff, lower_difference);
}

const Rule pointer_compare_rule = {
    NAMED("pointer-compare"),
    .run = lower_pointer_arithmetic,
    .summary = "compare and subtract pointers as integers",
    .explanation = "Older readers refuse or crash on OpPtrEqual, OpPtrNotEqual and OpPtrDiff, even "
                   "where they claim SPIR-V 1.4. The pointers are converted to integers first.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "a crash in `SPIRVEntry::setModule`, or a failed build, where pointers are compared "
               "or subtracted",
    .advice = "convert the pointers to integers first",
    .needs[INTEL_CPU] = {.evidence = "crashes 2024.2.1; later ones refuse a narrow difference"},
    .needs[INTEL_GPU] = {.evidence =
                             "refused by IGC 1.0.12504; later ones refuse a narrow difference"},
    .needs[POCL] = {.evidence = "7.1 refuses a narrow difference"},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 get a difference over packed structs wrong"},
};
