#include "ir/builder.h"
#include "ir/commit.h"

/* The leading ids are enough to catch a 0 from a query that had no answer. */
static inline bool has_ids_in_bound(const Module *m, const uint32_t *words)
{
    const Inst *inst = (const Inst *)words;
    for (uint32_t i = 1; i <= opcode_info(op(inst))->leading_ids && i < word_count(inst); i++) {
        if (!words[i] || words[i] >= m->bound)
            return false;
    }
    return true;
}

static inline bool is_type(const Module *m, Id id)
{
    return is_a(def(m, id), OP_TYPE) || !is_known_opcode(op(def(m, id)));
}

/* An id that is yet to be defined has no type to compare. */
static inline bool may_have_type(const Module *m, Id value, Id type)
{
    return !is_defined(m, value) || type_of(m, value) == type;
}

static Inst *write_inst(Module *m, Id id, uint32_t opcode, Id type, const uint32_t *args,
                        uint32_t count)
{
    uint32_t *words = insert_at(m, &edits(m)->cursor, opcode, 3 + count);
    words[1] = type;
    words[2] = id;
    for (uint32_t i = 0; i < count; i++)
        words[3 + i] = args[i];
    ASSERT(has_typed_result((const Inst *)words) || !is_known_opcode(opcode));
    ASSERT(is_type(m, type) && has_ids_in_bound(m, words));
    define(m, id, words);
    return (Inst *)words;
}

Id emit_words(Module *m, uint32_t opcode, Id type, const uint32_t *args, uint32_t count)
{
    Inst *inst = write_inst(m, new_id(m), opcode, type, args, count);
    edits(m)->cursor.newest = inst;
    return inst->id;
}

void emit_words_as(Module *m, Id id, uint32_t opcode, Id type, const uint32_t *args, uint32_t count)
{
    write_inst(m, id, opcode, type, args, count);
}

void emit_statement_words(Module *m, uint32_t opcode, const uint32_t *operands, uint32_t count)
{
    uint32_t *words = insert_at(m, &edits(m)->cursor, opcode, 1 + count);
    for (uint32_t i = 0; i < count; i++)
        words[1 + i] = operands[i];
    ASSERT(has_ids_in_bound(m, words));
}

void emit_return(Module *m, Id value)
{
    emit_statement_words(m, value ? SpvOpReturnValue : SpvOpReturn, &value, value ? 1 : 0);
}

Id promise(Module *m, Id type)
{
    Inst *stand_in = arena_alloc(&m->version_arena, sizeof *stand_in);
    *stand_in = (Inst){3 << SpvWordCountShift | SpvOpFunctionParameter, type, new_id(m)};
    define(m, stand_in->id, words_of(stand_in));
    return stand_in->id;
}

Id view_as(Module *m, Id type, Id value)
{
    if (type_of(m, value) == type)
        return value;
    if (!is_defined(m, value))
        return undef(m, type);
    Id view = promise(m, type);
    set_substitute(m, view, value);
    edits(m)->cursor.newest = NULL; /* the view knows its id now */
    return view;
}

Id binary(Module *m, uint32_t opcode, Id a, Id b)
{
    return EMIT(m, opcode, type_of(m, a), a, b);
}

Id binary_with(Module *m, uint32_t opcode, Id a, uint64_t bits)
{
    return binary(m, opcode, a, constant(m, type_of(m, a), bits));
}

Id compare(Module *m, uint32_t opcode, Id a, Id b)
{
    ASSERT(may_have_type(m, b, type_of(m, a)));
    return EMIT(m, opcode, shaped_like(m, type_of(m, a), bool_type(m)), a, b);
}

Id choose(Module *m, Id condition, Id if_true, Id if_false)
{
    ASSERT(is_bool(m, type_of(m, condition)) && may_have_type(m, if_false, type_of(m, if_true)));
    return EMIT(m, SpvOpSelect, type_of(m, if_true), condition, if_true, if_false);
}

Id opencl(Module *m, uint32_t instruction, Id a, Id b)
{
    ASSERT(is_opencl_number(m, type_of(m, a)));
    Id set = opencl_import(m);
    return EMIT(m, SpvOpExtInst, type_of(m, a), set, instruction, a, b);
}

Id extract(Module *m, Id composite, uint32_t index)
{
    Id type = member_type(m, type_of(m, composite), index);
    return EMIT(m, SpvOpCompositeExtract, type, composite, index);
}

Id insert(Module *m, Id composite, uint32_t index, Id member)
{
    ASSERT(may_have_type(m, member, member_type(m, type_of(m, composite), index)));
    return EMIT(m, SpvOpCompositeInsert, type_of(m, composite), member, composite, index);
}

Id splat(Module *m, Id shape, Id scalar)
{
    if (!is_vector(m, shape))
        return scalar;
    Id vector = undef(m, shaped_like(m, shape, type_of(m, scalar)));
    for (uint32_t i = 0; i < lane_count(m, shape); i++)
        vector = insert(m, vector, i, scalar);
    return vector;
}

Id bitcast(Module *m, Id type, Id value)
{
    return type_of(m, value) == type ? value : EMIT(m, SpvOpBitcast, type, value);
}

Id cast_pointer(Module *m, Id pointer, Id pointee_type)
{
    if (pointee(m, type_of(m, pointer)) == pointee_type)
        return pointer;
    return bitcast(m, pointer_type(m, pointer_storage(m, pointer), pointee_type), pointer);
}

static Id resize(Module *m, uint32_t opcode, Id value, uint32_t width)
{
    Id type = type_of(m, value);
    ASSERT(int_width(m, type) && width);
    if (int_width(m, type) == width)
        return value;
    return EMIT(m, opcode, shaped_like(m, type, int_type(m, width)), value);
}

Id resize_unsigned(Module *m, Id value, uint32_t width)
{
    return resize(m, SpvOpUConvert, value, width);
}

Id resize_signed(Module *m, Id value, uint32_t width)
{
    return resize(m, SpvOpSConvert, value, width);
}

Id member_pointer(Module *m, Id pointer, Id type, uint32_t index)
{
    Id result = pointer_type(m, pointer_storage(m, pointer), member_type(m, type, index));
    /* Indices are signed, so a large one needs a wider type. */
    Id number = constant(m, int_type(m, index > INT32_MAX ? 64 : 32), index);
    return EMIT(m, SpvOpInBoundsAccessChain, result, pointer, number);
}

Id local_variable(Module *m, const Function *function, Id type)
{
    const Inst *label = function->entry;
    if (!label)
        malformed(m, function->begin, "has instructions but no block");
    Cursor saved = edits(m)->cursor;
    cursor_at(m, offset_of(m, next_inst(label)), RANK_VARIABLES);
    Id pointer = pointer_type(m, SpvStorageClassFunction, type);
    Id variable = EMIT(m, SpvOpVariable, pointer, SpvStorageClassFunction);
    edits(m)->cursor = saved;
    return variable;
}

void set_args(Module *m, const Inst *inst, const uint32_t *args, uint32_t count)
{
    Inst *copy = (Inst *)edit_inst(m, inst, 3 + count);
    for (uint32_t i = 0; i < count; i++)
        copy->arg[i] = args[i];
}
