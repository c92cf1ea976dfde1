#include "features/atomics.h"
#include "features/declarations.h"
#include "features/small_floats.h"
#include "ir/control.h"
#include "ir/features.h"

/* `operands` counts those after the semantics. `combine` is the arithmetic, or the comparison that
 * is true if the new value wins. */
static const struct Kind {
    uint16_t opcode, operands, combine;
} kinds[] = {
    {SpvOpAtomicLoad, 0, 0},
    {SpvOpAtomicStore, 1, 0},
    {SpvOpAtomicExchange, 1, 0},
    {SpvOpAtomicCompareExchange, 3, 0},
    {SpvOpAtomicCompareExchangeWeak, 3, 0},
    {SpvOpAtomicIIncrement, 0, SpvOpIAdd},
    {SpvOpAtomicIDecrement, 0, SpvOpISub},
    {SpvOpAtomicIAdd, 1, SpvOpIAdd},
    {SpvOpAtomicISub, 1, SpvOpISub},
    {SpvOpAtomicSMin, 1, SpvOpSLessThan},
    {SpvOpAtomicUMin, 1, SpvOpULessThan},
    {SpvOpAtomicSMax, 1, SpvOpSGreaterThan},
    {SpvOpAtomicUMax, 1, SpvOpUGreaterThan},
    {SpvOpAtomicAnd, 1, SpvOpBitwiseAnd},
    {SpvOpAtomicOr, 1, SpvOpBitwiseOr},
    {SpvOpAtomicXor, 1, SpvOpBitwiseXor},
    {SpvOpAtomicFlagTestAndSet, 0, 0},
    {SpvOpAtomicFlagClear, 0, 0},
    {SpvOpAtomicFMinEXT, 1, SpvOpFOrdLessThan},
    {SpvOpAtomicFMaxEXT, 1, SpvOpFOrdGreaterThan},
    {SpvOpAtomicFAddEXT, 1, SpvOpFAdd},
};

static const struct Kind *kind_of(const Inst *inst)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].opcode == op(inst))
            return &kinds[i];
    }
    return NULL;
}

bool read_atomic(const Module *m, const Inst *inst, Atomic *atomic)
{
    const struct Kind *kind = kind_of(inst);
    if (!kind)
        return false;
    uint32_t at = has_typed_result(inst) ? 3 : 1, end = at + 3 + kind->operands;
    if (word_count(inst) != end || !is_pointer(m, type_of(m, word(inst, at))))
        malformed(m, inst, "lacks a pointer, or has the wrong number of operands");
    *atomic = (Atomic){.inst = inst, .pointer_at = at, .pointer = word(inst, at)};
    if (kind->operands == 3)
        atomic->comparator = word(inst, --end);
    if (kind->operands)
        atomic->value = word(inst, end - 1);
    if (op(inst) == SpvOpAtomicFlagTestAndSet || op(inst) == SpvOpAtomicFlagClear)
        return true;
    atomic->type = has_typed_result(inst) ? inst->type : type_of(m, atomic->value);
    if (!atomic->type || (atomic->value && type_of(m, atomic->value) != atomic->type))
        malformed(m, inst, "has a value of the wrong type");
    return true;
}

void lower_each_atomic(Module *m, AtomicLowering *lowering)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        FOR_EACH_OP (inst, m, kinds[i].opcode) {
            Atomic atomic;
            Id result;
            read_atomic(m, inst, &atomic);
            function_of(m, inst);
            cursor_before(m, inst);
            if (!lowering(m, &atomic, &result))
                continue;
            if (has_typed_result(inst))
                replace_inst(m, inst, result);
            else
                remove_inst(m, inst);
            report_rewrite(m, inst);
        }
    }
}

Id atomic_update(Module *m, const Atomic *atomic, Id old)
{
    uint32_t combine = kind_of(atomic->inst)->combine;
    Id value = atomic->value;
    if (!value)
        value = like(m, old, op(atomic->inst) != SpvOpAtomicFlagClear);
    if (atomic->comparator)
        return choose(m, compare(m, SpvOpIEqual, old, atomic->comparator), value, old);
    if (!combine)
        return value;
    uint32_t classes = opcode_info(combine)->classes;
    if (!(classes & (OP_INT_COMPARISON | OP_FLOAT_COMPARISON)))
        return binary(m, combine, old, value);
    Id wins = compare(m, combine, value, old);
    if (classes & OP_FLOAT_COMPARISON) /* a NaN loses to any number */
        wins = binary(m, SpvOpLogicalOr, wins, compare(m, SpvOpFUnordNotEqual, old, old));
    return choose(m, wins, value, old);
}

/* Where a scalar lies in a word that atomics can reach. */
typedef struct Field {
    Id pointer, word_type;
    Id shift; /* 0 if the scalar is the whole word */
} Field;

static Field find_field(Module *m, Id pointer, uint32_t width, uint32_t word_width)
{
    Id word_type = int_type(m, word_width);
    if (width == 64)
        add_capability(m, SpvCapabilityInt64Atomics);
    if (width == word_width)
        return (Field){cast_pointer(m, pointer, word_type), word_type, 0};

    /* Stepping back, unlike masking the address, keeps what the driver knows of the pointer. */
    Id address = EMIT(m, SpvOpConvertPtrToU, int_type(m, m->pointer_width), pointer);
    Id offset = binary_with(m, SpvOpBitwiseAnd, address, (word_width - width) / 8);
    Id bytes = cast_pointer(m, pointer, int_type(m, 8));
    Id start = binary(m, SpvOpPtrAccessChain, bytes, unary(m, SpvOpSNegate, offset));
    Id shift = shift_left(m, resize_unsigned(m, offset, 32), 3);
    return (Field){cast_pointer(m, start, word_type), word_type, shift};
}

static Id read_field(Module *m, const Field *field, Id word, Id type)
{
    if (field->shift) {
        word = binary(m, SpvOpShiftRightLogical, word, field->shift);
        word = resize_unsigned(m, word, number_width(m, type));
    }
    return bitcast(m, type, word);
}

static Id write_field(Module *m, const Field *field, Id word, Id value)
{
    Id bits = bits_of(m, value);
    if (!field->shift)
        return bits;
    Id mask = like(m, word, low_bits(width_of(m, value)));
    mask = binary(m, SpvOpShiftLeftLogical, mask, field->shift);
    bits = binary(m, SpvOpShiftLeftLogical, resize_unsigned(m, bits, 32), field->shift);
    Id others = binary(m, SpvOpBitwiseAnd, word, unary(m, SpvOpNot, mask));
    return binary(m, SpvOpBitwiseOr, others, bits);
}

Id emit_exchange_loop(Module *m, const Atomic *atomic, uint32_t word_width)
{
    Id type = atomic->type, scope = word(atomic->inst, atomic->pointer_at + 1);
    Id semantics = word(atomic->inst, atomic->pointer_at + 2);
    Field field = find_field(m, atomic->pointer, number_width(m, type), word_width);
    if (is_half(m, type))
        add_capability(m, SpvCapabilityFloat16);
    if (op(atomic->inst) == SpvOpAtomicLoad) {
        Id whole = EMIT(m, SpvOpAtomicLoad, field.word_type, field.pointer, scope, semantics);
        return read_field(m, &field, whole, type);
    }

    /* Only the exchange that succeeds is the operation, so all else is relaxed. */
    Id relaxed = constant(m, int_type(m, 32), SpvMemorySemanticsMaskNone);
    Id first = EMIT(m, SpvOpAtomicLoad, field.word_type, field.pointer, scope, relaxed);
    Id seen = promise(m, field.word_type);
    NewLoop loop = push_loop(m);
    Id expected = loop_phi(m, &loop, first, seen);
    Id old = read_field(m, &field, expected, type);
    Id desired = write_field(m, &field, expected, atomic_update(m, atomic, old));
    EMIT_AS(m, seen, SpvOpAtomicCompareExchange, field.word_type, field.pointer, scope, semantics,
            relaxed, desired, expected);
    break_if(m, &loop, compare(m, SpvOpIEqual, seen, expected));
    pop_loop(m, &loop);
    return old;
}

void drop_atomic_features(Module *m, uint32_t width)
{
    static const Feature by_width[] = {
        {{SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat16MinMaxEXT,
          CAPABILITY_ATOMIC_INT16, CAPABILITY_ATOMIC_INT16_COMPARE_EXCHANGE,
          CAPABILITY_ATOMIC_BFLOAT16_ADD, CAPABILITY_ATOMIC_BFLOAT16_MIN_MAX,
          CAPABILITY_ATOMIC_BFLOAT16_LOAD_STORE},
         {"SPV_EXT_shader_atomic_float16_add", "SPV_INTEL_16bit_atomics"}},
        {.capabilities = {SpvCapabilityAtomicFloat32AddEXT, SpvCapabilityAtomicFloat32MinMaxEXT}},
        {.capabilities = {SpvCapabilityAtomicFloat64AddEXT, SpvCapabilityAtomicFloat64MinMaxEXT}}};
    /* The widths share these. */
    static const Feature add = {.extensions = {"SPV_EXT_shader_atomic_float_add"}},
                         min_max = {.extensions = {"SPV_EXT_shader_atomic_float_min_max"}};
    drop_feature(m, &by_width[width / 32]);
    if (!commit(m))
        return;
    if (!has_capability(m, SpvCapabilityAtomicFloat16AddEXT) &&
        !has_capability(m, SpvCapabilityAtomicFloat32AddEXT) &&
        !has_capability(m, SpvCapabilityAtomicFloat64AddEXT) && !has_op(m, SpvOpAtomicFAddEXT))
        drop_feature(m, &add);
    if (!has_capability(m, SpvCapabilityAtomicFloat16MinMaxEXT) &&
        !has_capability(m, SpvCapabilityAtomicFloat32MinMaxEXT) &&
        !has_capability(m, SpvCapabilityAtomicFloat64MinMaxEXT) && !has_op(m, SpvOpAtomicFMinEXT) &&
        !has_op(m, SpvOpAtomicFMaxEXT))
        drop_feature(m, &min_max);
}

void lower_float_atomics(Module *m, uint32_t width)
{
    FOR_EACH_OP (inst, m, VENDOR_OPS) {
        Atomic atomic;
        if (read_atomic(m, inst, &atomic) && float_width(m, atomic.type) == width &&
            !is_vector(m, atomic.type)) {
            cursor_before(m, inst);
            finish_lowering(m, inst, emit_exchange_loop(m, &atomic, width));
        }
    }
    drop_atomic_features(m, width);
}
