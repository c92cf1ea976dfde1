#include "transform/hide.h"
#include "analysis/symbols.h"
#include "transform/built_ins.h"
#include "transform/report.h"

Id load_hidden(Module *m, Id literal)
{
    Id variable = constant_variable(m, literal);
    return EMIT(m, SpvOpLoad, type_of(m, literal), variable, SpvMemoryAccessVolatileMask);
}

uint32_t *make_load_volatile(Module *m, const Inst *load)
{
    uint32_t *copy = edit_inst(m, load, MAX(word_count(load), LOAD_MEMORY_ACCESS + 1));
    copy[LOAD_MEMORY_ACCESS] =
        optional_word(load, LOAD_MEMORY_ACCESS) | SpvMemoryAccessVolatileMask;
    return copy;
}

Id opaque_zero(Module *m)
{
    if (!can_read_built_in(m, SpvBuiltInWorkDim))
        return load_hidden(m, constant(m, int_type(m, 32), 0));
    return binary_with(m, SpvOpShiftRightLogical, read_built_in(m, SpvBuiltInWorkDim), 2);
}

Id divergent_zero(Module *m)
{
    Id local_id =
        resize_unsigned(m, extract(m, read_built_in(m, SpvBuiltInLocalInvocationId), 0), 32);
    return binary(m, SpvOpBitwiseAnd, local_id, opaque_zero(m));
}

bool can_make_divergent_zero(Module *m)
{
    return can_read_built_in(m, SpvBuiltInLocalInvocationId);
}

void make_look_divergent(Module *m, const Inst *branch)
{
    if (!can_make_divergent_zero(m)) {
        report_left(m, branch, NO_LOCAL_ID);
        return;
    }
    cursor_before(m, branch);
    Id test = flip_by(m, word(branch, BRANCH_CONDITIONAL_CONDITION), divergent_zero(m));
    edit_operands(m, branch)[BRANCH_CONDITIONAL_CONDITION] = test;
    report_rewrite(m, branch);
}

Id is_not_zero(Module *m, Id number)
{
    return compare(m, SpvOpINotEqual, number, constant(m, type_of(m, number), 0));
}

Id flip_by(Module *m, Id value, Id zero)
{
    if (is_scalar_bool(m, value))
        return binary(m, SpvOpLogicalNotEqual, value, is_not_zero(m, zero));
    return binary(m, SpvOpBitwiseXor, value,
                  resize_unsigned(m, zero, int_width(m, type_of(m, value))));
}

static Id bits_type_of(Module *m, Id type)
{
    return float_width(m, type) ? shaped_like(m, type, int_type(m, float_width(m, type))) : type;
}

/* IGC knows that there are at most three dimensions, but not that there is at least one. The
 * product may overflow, which leaves an optimizer no bit that it knows. */
static Id zero_for_any_optimizer(Module *m)
{
    if (!can_read_built_in(m, SpvBuiltInWorkDim))
        return opaque_zero(m);
    Id last_dimension = binary_with(m, SpvOpISub, read_built_in(m, SpvBuiltInWorkDim), 1);
    return binary_with(m, SpvOpIMul, binary_with(m, SpvOpShiftRightLogical, last_dimension, 2), 5);
}

static Id make_opaque_ones(Module *m, const Function *function, Id type)
{
    (void)function;
    Id zero = zero_for_any_optimizer(m);
    zero = resize_signed(m, zero, int_width(m, type));
    return splat(m, type, EMIT(m, SpvOpNot, type_of(m, zero), zero));
}

bool is_opaque_ones(Module *m, Id value)
{
    enum { MAX_STEPS = 8 };
    const Inst *inst = def(m, value);
    for (int step = 0; step < MAX_STEPS && is_a(inst, OP_PURE) && arg_count(inst); step++)
        inst = def(m, inst->arg[0]);
    return is_volatile_load(inst) || built_in_read_by(m, inst) == SpvBuiltInWorkDim;
}

typedef Id Maker(Module *m, const Function *function, Id from);

static Id once_at_prologue(Module *m, const Function *function, Maker *make, Id from)
{
    uint64_t key = pair_key(function->begin->id, from);
    if (!hash_get(&m->cache.hidden_constants, key)) {
        Cursor saved = edits(m)->cursor;
        cursor_at_prologue(m, function);
        Id value = make(m, function, from);
        hash_set(&m->version_arena, &m->cache.hidden_constants, key, value);
        edits(m)->cursor = saved;
    }
    return hash_get(&m->cache.hidden_constants, key);
}

static Id opaque_ones(Module *m, const Function *function, Id type)
{
    return once_at_prologue(m, function, make_opaque_ones, bits_type_of(m, type));
}

Id through_minimum(Module *m, const Function *function, Id number)
{
    Id type = type_of(m, number), ones = opaque_ones(m, function, type);
    return bitcast(m, type, opencl(m, OpenCLstd_UMin, bitcast(m, type_of(m, ones), number), ones));
}

static Id make_hidden_constant(Module *m, const Function *function, Id literal)
{
    Id type = type_of(m, literal);
    uint64_t bits;
    if (!is_opencl_number(m, type))
        return load_hidden(m, literal);
    if (!literal_bits(m, literal, &bits) || bits)
        return through_minimum(m, function, literal);
    Id ones = opaque_ones(m, function, type);
    return bitcast(m, type, EMIT(m, SpvOpNot, type_of(m, ones), ones));
}

Id hidden_constant(Module *m, const Function *function, Id literal)
{
    return once_at_prologue(m, function, make_hidden_constant, literal);
}

Id flip_hidden_bits(Module *m, const Function *function, Id value, uint64_t mask)
{
    Id type = type_of(m, value), bits_type = bits_type_of(m, type);
    Id hidden = hidden_constant(m, function, constant(m, bits_type, mask));
    return bitcast(m, type, binary(m, SpvOpBitwiseXor, bitcast(m, bits_type, value), hidden));
}

Id hide(Module *m, const Function *function, Id value)
{
    if (is_scalar_bool(m, value)) {
        Id zero = constant(m, int_type(m, 32), 0);
        return flip_by(m, value, hidden_constant(m, function, zero));
    }
    if (is_literal(m, value))
        return hidden_constant(m, function, value);
    return flip_hidden_bits(m, function, value, 0);
}

void hide_operands(Module *m, const Inst *inst, uint32_t words)
{
    uint32_t *copy = edit_operands(m, inst);
    cursor_before(m, inst);
    for (uint32_t i = 1; words >> i; i++) {
        if (words >> i & 1)
            copy[i] = hide(m, function_of(m, inst), copy[i]);
    }
}
