/* llvmpipe indexes local and private memory in units of the access, so it rounds a misaligned
 * address down. Bytes are never misaligned. */
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "ir/control.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/lower.h"

enum { COPY_UNIT = 4 }; /* Mesa copies in words, whatever the alignment */

static bool is_indexed(Module *m, Id pointer)
{
    uint32_t storage = real_storage_class(m, pointer);
    return storage == SpvStorageClassWorkgroup || storage == SpvStorageClassFunction;
}

static uint32_t alignment_at(const Inst *inst, uint32_t mask_at, uint32_t otherwise)
{
    return optional_word(inst, mask_at) & SpvMemoryAccessAlignedMask
               ? optional_word(inst, mask_at + 1)
               : otherwise;
}

static bool may_be_misaligned(Module *m, const Inst *inst, uint32_t mask_at, Id type)
{
    Layout layout = layout_of(m, lane_type(m, type));
    return layout.is_known &&
           (layout.is_irregular || alignment_at(inst, mask_at, layout.align) < layout.align);
}

/* Mesa would widen an access of the first byte to the type that the pointer had. */
static Id bytes_of(Module *m, Id pointer)
{
    Id bytes = cast_pointer(m, pointer, int_type(m, 8));
    if (!is_indexed(m, pointer))
        return bytes;
    Id zero = resize_unsigned(m, opaque_zero(m), m->pointer_width);
    return EMIT(m, SpvOpInBoundsPtrAccessChain, type_of(m, bytes), bytes, zero);
}

static void copy_bytes(Module *m, Id to, Id from, Id size, uint32_t mask)
{
    uint32_t access = mask & SpvMemoryAccessVolatileMask;
    Id byte = int_type(m, 8), size_type = type_of(m, size), next = promise(m, size_type);
    to = bytes_of(m, to);
    from = bytes_of(m, from);
    NewLoop loop = push_loop(m);
    Id index = loop_phi(m, &loop, constant(m, size_type, 0), next);
    break_if(m, &loop, compare(m, SpvOpIEqual, index, size));
    Id source = EMIT(m, SpvOpInBoundsPtrAccessChain, type_of(m, from), from, index);
    Id target = EMIT(m, SpvOpInBoundsPtrAccessChain, type_of(m, to), to, index);
    EMIT_STATEMENT(m, SpvOpStore, target, EMIT(m, SpvOpLoad, byte, source, access), access);
    EMIT_AS(m, next, SpvOpIAdd, size_type, index, constant(m, size_type, 1));
    pop_loop(m, &loop);
}

static Id byte_at(Module *m, Id bytes, uint32_t offset)
{
    Id index = constant(m, int_type(m, m->pointer_width), offset);
    return EMIT(m, SpvOpInBoundsPtrAccessChain, type_of(m, bytes), bytes, index);
}

static uint32_t lane_width(const Module *m, Id type)
{
    return is_pointer(m, type) ? m->pointer_width : number_width(m, type);
}

static bool can_take_apart(Module *m, const Inst *access, Id type)
{
    if (is_pointer(m, type) || is_opencl_number(m, type))
        return true;
    report_left(m, access, "a whole struct or array may be misaligned");
    return false;
}

static Id load_lane(Module *m, Id bytes, uint32_t start, uint32_t width, uint32_t access)
{
    Id lane = 0;
    for (uint32_t i = 0; i < width / 8; i++) {
        Id byte = EMIT(m, SpvOpLoad, int_type(m, 8), byte_at(m, bytes, start + i), access);
        byte = resize_unsigned(m, byte, width);
        lane = i ? binary(m, SpvOpBitwiseOr, lane,
                          binary_with(m, SpvOpShiftLeftLogical, byte, UINT64_C(8) * i))
                 : byte;
    }
    return lane;
}

static Id lower_load(Module *m, const Inst *load)
{
    Id pointer = word(load, LOAD_POINTER), type = load->type;
    if (!may_be_misaligned(m, load, LOAD_MEMORY_ACCESS, type) || !is_indexed(m, pointer) ||
        !can_take_apart(m, load, type))
        return 0;
    uint32_t width = lane_width(m, type),
             access = is_volatile_load(load) ? SpvMemoryAccessVolatileMask : 0;
    Id bytes = bytes_of(m, pointer);
    Id bits = is_vector(m, type) ? undef(m, shaped_like(m, type, int_type(m, width))) : 0;
    for (uint32_t i = 0; i < lane_count(m, type); i++) {
        Id lane = load_lane(m, bytes, i * width / 8, width, access);
        bits = is_vector(m, type) ? insert(m, bits, i, lane) : lane;
    }
    return is_pointer(m, type) ? EMIT(m, SpvOpConvertUToPtr, type, bits) : bitcast(m, type, bits);
}

static void lower_store(Module *m, const Inst *store)
{
    Id pointer = word(store, STORE_POINTER), value = word(store, STORE_OBJECT),
       type = type_of(m, value);
    if (!may_be_misaligned(m, store, STORE_MEMORY_ACCESS, type) || !is_indexed(m, pointer) ||
        !can_take_apart(m, store, type))
        return;
    function_of(m, store);
    cursor_before(m, store);
    uint32_t width = lane_width(m, type),
             access = is_volatile_store(store) ? SpvMemoryAccessVolatileMask : 0;
    Id bytes = bytes_of(m, pointer), bits_type = shaped_like(m, type, int_type(m, width));
    Id bits = is_pointer(m, type) ? EMIT(m, SpvOpConvertPtrToU, bits_type, value)
                                  : bitcast(m, bits_type, value);
    for (uint32_t i = 0; i < lane_count(m, type); i++) {
        Id lane = is_vector(m, type) ? extract(m, bits, i) : bits;
        for (uint32_t bit = 0; bit < width; bit += 8) {
            Id byte = resize_unsigned(
                m, bit ? binary_with(m, SpvOpShiftRightLogical, lane, bit) : lane, 8);
            EMIT_STATEMENT(m, SpvOpStore, byte_at(m, bytes, (i * width + bit) / 8), byte, access);
        }
    }
    remove_inst(m, store);
    report_rewrite(m, store);
}

/* A second mask, if there is one, is the source's. */
static void lower_copy(Module *m, const Inst *copy)
{
    Id to = word(copy, COPY_MEMORY_SIZED_TARGET), from = word(copy, COPY_MEMORY_SIZED_SOURCE),
       size = word(copy, COPY_MEMORY_SIZED_SIZE);
    uint32_t first = COPY_MEMORY_SIZED_MEMORY_ACCESS,
             second = first + (alignment_at(copy, first, 0) ? 2 : 1);
    second = second < word_count(copy) ? second : first;
    bool is_misaligned = (is_indexed(m, to) && alignment_at(copy, first, 1) < COPY_UNIT) ||
                         (is_indexed(m, from) && alignment_at(copy, second, 1) < COPY_UNIT);
    if (!is_misaligned || !is_pointer(m, type_of(m, to)) || !is_pointer(m, type_of(m, from)) ||
        !int_width(m, type_of(m, size)))
        return;
    function_of(m, copy);
    cursor_before(m, copy);
    copy_bytes(m, to, from, resize_unsigned(m, size, m->pointer_width),
               optional_word(copy, first) | optional_word(copy, second));
    remove_inst(m, copy);
    report_rewrite(m, copy);
}

static void access_locals_by_bytes(Module *m)
{
    lower_each(m, SpvOpLoad, lower_load);
    FOR_EACH_OP (store, m, SpvOpStore)
        lower_store(m, store);
    FOR_EACH_OP (copy, m, SpvOpCopyMemorySized)
        lower_copy(m, copy);
}

const Rule unaligned_locals_rule = {
    NAMED("unaligned-locals"),
    .run = access_locals_by_bytes,
    .summary = "access misaligned local and private memory byte by byte",
    .explanation =
        "rusticl on llvmpipe rounds a misaligned address in local or private memory down. A load, "
        "store or copy that may have one goes byte by byte.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "the members of a packed struct in local or private memory overwrite each other",
    .advice = "read and write the members of a packed struct one by one",
    .loses = "the speed of such accesses",
    .needs[RUSTICL] = {.evidence = "wrong results on 25.0 and 26.1"},
};
