#include "pocl/pins.h"
#include "analysis/effects.h"
#include "transform/hide.h"

static Id repeat(Module *m, const Inst *read)
{
    cursor_before(m, read);
    return emit_words(m, op(read), read->type, read->arg, arg_count(read));
}

/* The old id goes to the pinned value, and the decorations stay with the read. */
static void replace_read(Module *m, const Inst *read, Id repeated, Id pinned)
{
    transfer_annotations(m, read->id, MOVE_ALL, repeated);
    replace_inst(m, read, pinned);
}

/* A minimum becomes a call. Later PoCL learns that it changes nothing, so it costs no time. */
static void pass_through_minimum(Module *m, const Inst *load)
{
    Id loaded = repeat(m, load);
    replace_read(m, load, loaded, through_minimum(m, function_of(m, load), loaded));
}

/* PoCL would look through a variable that has a single store. */
static void pass_through_variable(Module *m, const Inst *read)
{
    Id variable = local_variable(m, function_of(m, read), read->type), loaded = repeat(m, read);
    for (int i = 0; i < 2; i++)
        EMIT_STATEMENT(m, SpvOpStore, variable, loaded, SpvMemoryAccessVolatileMask);
    replace_read(m, read, loaded,
                 EMIT(m, SpvOpLoad, read->type, variable, SpvMemoryAccessVolatileMask));
}

/* If the driver split a private variable, a part that is read and never written might be left, and
 * PoCL crashes on that. A run-time offset keeps it whole. */
static bool make_volatile(Pins *pins, const Inst *read, uint32_t pointer_at, uint32_t mask_at)
{
    Module *m = pins->m;
    uint32_t mask = optional_word(read, mask_at);
    if (mask & SpvMemoryAccessVolatileMask)
        return false;
    Id pointer = word(read, pointer_at);
    if (memory_behind(m, pointer) & PRIVATE_MEMORY) {
        cursor_before(m, read);
        Id zero = resize_unsigned(m, opaque_zero(m), m->pointer_width);
        Id bytes = binary(m, SpvOpPtrAccessChain, cast_pointer(m, pointer, int_type(m, 8)), zero);
        pointer = bitcast(m, type_of(m, pointer), bytes);
        pins->has_indexed_private = true;
    }
    uint32_t *copy = edit_inst(m, read, MAX(word_count(read), mask_at + 1));
    copy[pointer_at] = pointer;
    copy[mask_at] = mask | SpvMemoryAccessVolatileMask;
    return true;
}

/* Each word then goes through a minimum, and the target can still become registers. */
static bool copy_by_words(Module *m, const Inst *copy, uint32_t mask_at)
{
    enum { WORD_SIZE = 4, MAX_SIZE = 64 };
    uint64_t size;
    if (op(copy) != SpvOpCopyMemorySized || word_count(copy) != mask_at + 2 ||
        word(copy, mask_at) != SpvMemoryAccessAlignedMask || word(copy, mask_at + 1) < WORD_SIZE ||
        !literal_bits(m, word(copy, COPY_MEMORY_SIZED_SIZE), &size) || size > MAX_SIZE ||
        size % WORD_SIZE)
        return false;
    cursor_before(m, copy);
    Id type = int_type(m, 32), from = cast_pointer(m, word(copy, COPY_MEMORY_SOURCE), type);
    Id to = cast_pointer(m, word(copy, COPY_MEMORY_TARGET), type);
    for (uint64_t i = 0; i < size / WORD_SIZE; i++) {
        Id index = constant(m, type, i);
        Id loaded = EMIT(m, SpvOpLoad, type, binary(m, SpvOpPtrAccessChain, from, index),
                         SpvMemoryAccessAlignedMask, WORD_SIZE);
        Id pinned = through_minimum(m, function_of(m, copy), loaded);
        EMIT_STATEMENT(m, SpvOpStore, binary(m, SpvOpPtrAccessChain, to, index), pinned,
                       SpvMemoryAccessAlignedMask, WORD_SIZE);
    }
    remove_inst(m, copy);
    return true;
}

static bool pin_copy(Pins *pins, const Inst *copy)
{
    uint32_t mask_at =
        op(copy) == SpvOpCopyMemory ? COPY_MEMORY_MEMORY_ACCESS : COPY_MEMORY_SIZED_MEMORY_ACCESS;
    return copy_by_words(pins->m, copy, mask_at) ||
           make_volatile(pins, copy, COPY_MEMORY_SOURCE, mask_at);
}

bool pin(Pins *pins, const Inst *read)
{
    Module *m = pins->m;
    if (is_a(read, OP_COPY))
        return pin_copy(pins, read);
    if (id_get(&pins->is_pinned, read->id))
        return false;
    if (op(read) != SpvOpLoad)
        pass_through_variable(m, read);
    else if (is_opencl_number(m, read->type))
        pass_through_minimum(m, read);
    else
        make_volatile(pins, read, LOAD_POINTER, LOAD_MEMORY_ACCESS);
    return true;
}

Pins find_pins(Module *m)
{
    Pins pins = {m, .is_pinned = id_map(m, &m->scratch)};
    FOR_EACH_OP (inst, m, SpvOpExtInst) {
        if (opencl_op(m, inst) != OpenCLstd_UMin || arg_count(inst) < 4 ||
            !is_opaque_ones(m, inst->arg[3]))
            continue;
        const Inst *value = def(m, inst->arg[2]);
        value = op(value) == SpvOpBitcast ? def(m, value->arg[0]) : value;
        if (op(value) == SpvOpLoad)
            id_set(&pins.is_pinned, value->id, true);
    }
    FOR_EACH_OP (store, m, SpvOpStore) {
        Id value = word(store, STORE_OBJECT);
        const Inst *next = next_inst(store);
        bool is_stored_twice = op(next) == SpvOpStore && word(next, STORE_OBJECT) == value;
        if (is_stored_twice && is_volatile_store(store) && op(def(m, value)) == SpvOpExtInst)
            id_set(&pins.is_pinned, value, true);
    }
    return pins;
}
