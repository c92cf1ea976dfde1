/* Without -cl-std, Intel's CPU runtime links no atomic that takes a generic pointer. */
#include "analysis/pointers.h"
#include "features/atomics.h"
#include "features/formulas.h"
#include "ir/control.h"
#include "rule.h"

/* No other work-item can reach private memory. */
static Id emit_plain(Module *m, const Atomic *atomic, Id pointer)
{
    Id old = EMIT(m, SpvOpLoad, pointee(m, type_of(m, pointer)), pointer);
    if (op(atomic->inst) != SpvOpAtomicLoad)
        EMIT_STATEMENT(m, SpvOpStore, pointer, atomic_update(m, atomic, old));
    return atomic->type ? old : compare_with(m, SpvOpINotEqual, old, 0);
}

static Id emit_in(Module *m, const Atomic *atomic, uint32_t storage)
{
    const Inst *inst = atomic->inst;
    Id type = pointer_type(m, storage, pointee(m, type_of(m, atomic->pointer)));
    Id pointer = EMIT(m, SpvOpGenericCastToPtr, type, atomic->pointer);
    if (storage == SpvStorageClassFunction)
        return emit_plain(m, atomic, pointer);

    uint32_t operands[6] = {pointer}, count = word_count(inst) - atomic->pointer_at;
    for (uint32_t i = 1; i < count; i++)
        operands[i] = word(inst, atomic->pointer_at + i);
    if (has_typed_result(inst))
        return emit_words(m, op(inst), inst->type, operands, count);
    emit_statement_words(m, op(inst), operands, count);
    return 0;
}

/* Older readers take this cast only for bytes. */
static Id points_into(Module *m, Id pointer, uint32_t storage)
{
    Id byte = int_type(m, 8), bytes = cast_pointer(m, pointer, byte);
    Id cast =
        EMIT(m, SpvOpGenericCastToPtrExplicit, pointer_type(m, storage, byte), bytes, storage);
    Id address = EMIT(m, SpvOpConvertPtrToU, int_type(m, m->pointer_width), cast);
    return compare_with(m, SpvOpINotEqual, address, 0);
}

static const uint32_t storages[] = {SpvStorageClassCrossWorkgroup, SpvStorageClassWorkgroup,
                                    SpvStorageClassFunction};

/* Asks at run time, from one of `storages` on. */
static Id emit_in_any(Module *m, const Atomic *atomic, size_t from)
{
    if (from == COUNT_OF(storages) - 1)
        return emit_in(m, atomic, storages[from]);
    If branch = push_if(m, points_into(m, atomic->pointer, storages[from]));
    Id here = emit_in(m, atomic, storages[from]);
    push_else(m, &branch);
    Id elsewhere = emit_in_any(m, atomic, from + 1);
    pop_if(m, &branch);
    return has_typed_result(atomic->inst) ? if_phi(m, &branch, here, elsewhere) : 0;
}

static bool lower_generic(Module *m, const Atomic *atomic, Id *result)
{
    if (pointer_storage(m, atomic->pointer) != SpvStorageClassGeneric)
        return false;
    Id target = pointee(m, type_of(m, atomic->pointer));
    if (!number_width(m, target) || (atomic->type && atomic->type != target))
        return decline(m, atomic->inst, "the pointer is not to the atomic's type");
    uint32_t storage = real_storage_class(m, atomic->pointer);
    bool is_known = storage == storages[0] || storage == storages[1] || storage == storages[2];
    *result = is_known ? emit_in(m, atomic, storage) : emit_in_any(m, atomic, 0);
    return true;
}

static void lower_generic_atomics(Module *m)
{
    lower_each_atomic(m, lower_generic);
}

const Rule generic_atomics_rule = {
    NAMED_FEATURE("generic-atomics"),
    .run = lower_generic_atomics,
    .summary = "cast the generic pointer of an atomic to its own storage class",
    .explanation = "Intel's CPU runtime refuses an atomic through a generic pointer, unless the "
                   "build has -cl-std=CL2.0 or later. The pointer is cast back. Where its origin "
                   "is not in sight, the kernel asks for its storage class at run time.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Symbols not found` with a name such as `_Z10atomic_addPU3AS4Vii`",
    .advice = "build with -cl-std=CL3.0",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 to 2026.2.0"},
};
