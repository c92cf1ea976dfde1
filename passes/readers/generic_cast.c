/* Older IGCs have the built-in function behind OpGenericCastToPtrExplicit for bytes alone. */
#include "rule.h"
#include "transform/lower.h"

static Id lower_cast(Module *m, const Inst *inst)
{
    Id target = pointee(m, inst->type), pointer = word(inst, GENERIC_CAST_TO_PTR_EXPLICIT_POINTER);
    if (!target || !pointee(m, type_of(m, pointer)) ||
        (int_width(m, target) == 8 && !is_vector(m, target)))
        return 0;
    Id byte = int_type(m, 8);
    Id bytes =
        EMIT(m, op(inst), pointer_type(m, storage_class(m, inst->type), byte),
             cast_pointer(m, pointer, byte), word(inst, GENERIC_CAST_TO_PTR_EXPLICIT_STORAGE));
    return bitcast(m, inst->type, bytes);
}

static void cast_byte_pointers(Module *m)
{
    lower_each(m, SpvOpGenericCastToPtrExplicit, lower_cast);
}

const Rule generic_cast_rule = {
    NAMED("generic-cast"),
    .run = cast_byte_pointers,
    .summary = "make checked casts from Generic on byte pointers",
    .explanation = "Older IGCs take OpGenericCastToPtrExplicit only on pointers to bytes. Any "
                   "other is cast to one and back.",
    .effects = SPVL_REFUSAL,
    .symptom = "`undefined reference` to `__spirv_GenericCastToPtrExplicit`",
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504 and 1.0.17791"},
};
