/* Each untyped pointer gets a pointee. A variable's is its data, a chain's is what it reaches, and
 * a cast keeps its operand's, so the rules after this one see what a typed producer would have
 * written. Every other pointer is to bytes. Casts go in front of the users that need another type.
 */
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "features/declarations.h"
#include "features/formulas.h"
#include "features/retype.h"
#include "features/untyped_uses.h"
#include "features/untyped_values.h"
#include "ir/operands.h"
#include "rule.h"

static const Feature untyped_pointers = {{CAPABILITY_UNTYPED_POINTERS},
                                         {"SPV_KHR_untyped_pointers"}};

typedef struct Typing {
    Module *m;
    Id byte;
    IdMap pointees;   /* of the untyped pointers that are not simply to bytes */
    IdMap signatures; /* of the functions that have such a parameter */
} Typing;

static bool is_untyped(const Module *m, Id type)
{
    return op(def(m, type)) == OP_TYPE_UNTYPED_POINTER;
}

static Id new_pointee(const Typing *t, Id pointer)
{
    Id known = id_get(&t->pointees, pointer) | pointee(t->m, type_of(t->m, pointer));
    return known ? known : t->byte;
}

/* The instruction that an OpSpecConstantOp stands for. Any other stands for itself. */
static const Inst *operation_of(Module *m, const Inst *inst)
{
    if (op(inst) != SpvOpSpecConstantOp)
        return inst;
    uint32_t length = word_count(inst) - 1, opcode = inst->arg[0] & SpvOpCodeMask;
    if (length < MAX(opcode_info(opcode)->min_words, 4))
        malformed(m, inst, "has too few operands");
    Inst *operation = arena_alloc(&m->scratch, length * sizeof(uint32_t));
    *operation = (Inst){length << SpvWordCountShift | opcode, inst->type, inst->id};
    memcpy(operation->arg, inst->arg + 1, arg_count(operation) * sizeof(uint32_t));
    return operation;
}

static bool is_cast(const Inst *inst)
{
    return op(inst) == SpvOpBitcast || op(inst) == SpvOpPtrCastToGeneric ||
           op(inst) == SpvOpGenericCastToPtr;
}

static bool read_untyped_chain(const Module *m, const Inst *inst, Chain *chain)
{
    return op(inst) > VENDOR_OPS && read_chain(m, inst, chain);
}

/* Returns 0 if there is none to be had. */
static Id choose_pointee(const Typing *t, const Inst *inst)
{
    const Module *m = t->m;
    Chain chain;
    if (op(inst) == OP_UNTYPED_VARIABLE)
        return variable_type(m, inst);
    if (read_untyped_chain(m, inst, &chain)) {
        Id type = chain.over;
        for (uint32_t i = 0; i < chain.count; i++)
            type = step_type(m, &chain, i, type);
        return type;
    }
    /* What any other vendor's instruction gives may be a function, say. */
    if (op(inst) > VENDOR_OPS && !only_moves(inst) && !is_a(inst, OP_PURE))
        return 0;
    return is_cast(inst) ? new_pointee(t, inst->arg[0]) : t->byte;
}

static bool choose_pointees(Typing *t)
{
    Module *m = t->m;
    for (uint32_t at = HEADER_WORDS; at < m->size; at += word_count(inst_at(m, at))) {
        const Inst *inst = inst_at(m, at);
        if (!is_untyped(m, result_type(m, inst)))
            continue;
        Id type = choose_pointee(t, operation_of(m, inst));
        if (!is_a(def(m, type), OP_TYPE)) {
            report_left(m, inst, "it is not known what this %s points at",
                        opcode_info(op(inst))->name);
            return false;
        }
        if (type != t->byte)
            id_set(&t->pointees, inst->id, type);
    }
    FOR_EACH_OP (inst, m, VENDOR_OPS) {
        for (uint32_t i = 1; !is_known_opcode(op(inst)) && i < word_count(inst); i++) {
            if (is_untyped(m, type_of(m, word(inst, i)))) {
                report_left(m, inst, "opcode %u is unknown, and may use such a pointer", op(inst));
                return false;
            }
        }
    }
    return true;
}

/* A phi's cast goes where the pointer is made, as that is in front of each edge that brings it. */
static void place_cast(Module *m, const Inst *user, Id pointer)
{
    const Inst *origin = def(m, pointer);
    if (op(user) != SpvOpPhi)
        cursor_before(m, user);
    else if (is_a(origin, OP_VARIABLE) || op(origin) == SpvOpFunctionParameter ||
             !find_function(m, origin))
        cursor_at_prologue(m, function_of(m, user));
    else
        cursor_after(m, origin);
}

static Id cast_for(const Typing *t, const Inst *user, Id pointer, Id needed)
{
    Module *m = t->m;
    if (!needed || !is_pointer(m, type_of(m, pointer)) || new_pointee(t, pointer) == needed)
        return pointer;
    Id type = pointer_type(m, pointer_storage(m, pointer), needed);
    if (is_a(user, OP_VARIABLE) || !find_function(m, user))
        return declare_global(m, SpvOpSpecConstantOp, type, WORDS(SpvOpBitcast, pointer));
    place_cast(m, user, pointer);
    return EMIT(m, SpvOpBitcast, type, pointer);
}

static Id typed_result(const Typing *t, const Inst *inst)
{
    return pointer_type(t->m, storage_class(t->m, inst->type), new_pointee(t, inst->id));
}

/* Gives `inst` another opcode and result type, and removes one operand. Returns the others. */
static uint32_t *recast(Module *m, const Inst *inst, uint32_t opcode, Id type, uint32_t removed)
{
    bool is_wrapped = op(inst) == SpvOpSpecConstantOp;
    Inst *copy = (Inst *)edit_inst(m, inst, word_count(inst) - 1);
    copy->type = type;
    for (uint32_t i = is_wrapped + removed; i < arg_count(copy); i++)
        copy->arg[i] = inst->arg[i + 1];
    if (is_wrapped)
        copy->arg[0] = opcode;
    else
        copy->head += opcode - op(inst);
    return copy->arg + is_wrapped;
}

static void type_variable(const Typing *t, const Inst *variable)
{
    Id initializer = initializer_of(variable);
    if (is_untyped(t->m, type_of(t->m, initializer)))
        initializer = cast_for(t, variable, initializer, t->byte);
    uint32_t *operands = recast(t->m, variable, SpvOpVariable, typed_result(t, variable), 1);
    if (initializer)
        operands[1] = initializer;
}

static void type_chain(const Typing *t, const Inst *inst, const Chain *chain)
{
    uint32_t opcode = chain->in_bounds ? SpvOpInBoundsAccessChain : SpvOpAccessChain;
    if (chain->has_element)
        opcode = chain->in_bounds ? SpvOpInBoundsPtrAccessChain : SpvOpPtrAccessChain;
    Id base = cast_for(t, inst, chain->base, chain->over);
    recast(t->m, inst, opcode, typed_result(t, inst), 0)[0] = base;
}

/* Any type of the element's size will do. */
static Id copied_element(Module *m, const Inst *copy)
{
    uint64_t size;
    if (word_count(copy) <= UNTYPED_GROUP_ASYNC_COPY_KHR_EVENT ||
        !literal_bits(m, word(copy, UNTYPED_GROUP_ASYNC_COPY_KHR_ELEMENT_BYTES), &size) || !size ||
        size > 128 || size & (size - 1))
        return 0;
    Id lane = int_type(m, (uint32_t)MIN(size, 8) * 8);
    return size > 8 ? vector_type(m, lane, (uint32_t)size / 8) : lane;
}

static bool type_async_copy(const Typing *t, const Inst *copy)
{
    Id element = copied_element(t->m, copy);
    if (!element)
        return decline(t->m, copy, "OpenCL has no type of the size that this copy steps by");
    Id to = cast_for(t, copy, copy->arg[1], element);
    Id from = cast_for(t, copy, copy->arg[2], element);
    cursor_before(t->m, copy);
    EMIT_AS(t->m, copy->id, SpvOpGroupAsyncCopy, copy->type, copy->arg[0], to, from, copy->arg[4],
            copy->arg[5], copy->arg[6]);
    remove_inst(t->m, copy);
    return true;
}

static void type_signature(Typing *t, const Function *function)
{
    Module *m = t->m;
    Numbers types = {0};
    bool differs = false;
    PUSH(&m->scratch, types, function->begin->type);
    FOR_EACH_INST (inst, function) {
        if (op(inst) != SpvOpFunctionParameter)
            continue;
        bool is_typed = id_get(&t->pointees, inst->id);
        Id type = is_typed ? typed_result(t, inst) : inst->type;
        PUSH(&m->scratch, types, type);
        differs |= is_typed;
    }
    if (differs) {
        Id signature = function_type(m, types.items, types.count);
        edit_operands(m, function->begin)[FUNCTION_FUNCTION_TYPE] = signature;
        id_set(&t->signatures, function->begin->id, signature);
    }
}

static Id parameter_pointee(const Typing *t, const Inst *call, uint32_t index)
{
    Id callee = word(call, FUNCTION_CALL_FUNCTION), changed = id_get(&t->signatures, callee);
    const Inst *signature =
        def(t->m, changed ? changed : word(def(t->m, callee), FUNCTION_FUNCTION_TYPE));
    uint32_t position = index - FUNCTION_CALL_ARGUMENT_0;
    Id type = pointee(t->m, optional_word(signature, TYPE_FUNCTION_PARAMETER_0_TYPE + position));
    return type ? type : t->byte;
}

static void type_operands(const Typing *t, const Inst *inst, const Inst *operation)
{
    Module *m = t->m;
    uint32_t skipped = word_count(inst) - word_count(operation);
    for (uint32_t i = first_operand(inst) + skipped; i < word_count(inst); i++) {
        Id pointer = word(inst, i);
        bool is_class_cast = is_cast(operation) && op(operation) != SpvOpBitcast;
        if (!is_untyped(m, type_of(m, pointer)) || word_kind(m, inst, i) != WORD_ID)
            continue;
        if (skipped && !is_a(operation, OP_PURE))
            malformed(m, inst, "has an operation that no constant can have");
        Id needed = is_class_cast                   ? new_pointee(t, inst->id)
                    : op(inst) == SpvOpFunctionCall ? parameter_pointee(t, inst, i)
                                                    : pointee_needed(m, operation, i - skipped);
        Id cast = cast_for(t, inst, pointer, needed);
        if (cast != pointer)
            edit_operands(m, inst)[i] = cast;
        /* Only a pointer to bytes may have a size here. */
        if (is_a(inst, OP_LIFETIME) && id_get(&t->pointees, pointer))
            edit_operands(m, inst)[LIFETIME_START_SIZE] = 0;
    }
    if (has_typed_result(inst) && id_get(&t->pointees, inst->id))
        ((Inst *)edit_operands(m, inst))->type = typed_result(t, inst);
}

static bool type_inst(const Typing *t, const Inst *inst)
{
    Module *m = t->m;
    const Inst *operation = operation_of(m, inst);
    Chain chain;
    if (op(inst) == OP_TYPE_UNTYPED_POINTER) {
        Id type = word(inst, TYPE_UNTYPED_POINTER_KHR_RESULT);
        return replace_global(m, type, pointer_type(m, storage_class(m, type), t->byte)) ||
               decline(m, inst, "an unknown instruction may use the type");
    }
    if (op(inst) == OP_UNTYPED_GROUP_ASYNC_COPY)
        return type_async_copy(t, inst);
    if (op(inst) == OP_UNTYPED_PREFETCH) /* a hint */
        remove_inst(m, inst);
    else if (op(inst) == OP_UNTYPED_VARIABLE && is_untyped(m, inst->type))
        type_variable(t, inst);
    else if (read_untyped_chain(m, operation, &chain) && is_untyped(m, inst->type))
        type_chain(t, inst, &chain);
    else if (!is_a(inst, OP_PREAMBLE | OP_ANNOTATION) && !is_inert(m, inst))
        type_operands(t, inst, operation);
    return true;
}

static bool type_module(Module *m)
{
    FOR_EACH_OP (type, m, OP_TYPE_UNTYPED_POINTER) {
        if (word_count(type) != TYPE_UNTYPED_POINTER_KHR_STORAGE_CLASS + 1 ||
            find_function(m, type))
            malformed(m, type, "is misplaced, or lacks its storage class");
    }
    if (has_explicit_layout(m))
        return decline(m, NULL, EXPLICIT_LAYOUT);
    Typing t = {m, int_type(m, 8), id_map(m, &m->scratch), id_map(m, &m->scratch)};
    bool is_typed = choose_pointees(&t) && type_value_parameters(m, &t.pointees);
    FOR_EACH_FUNCTION (function, m)
        type_signature(&t, function);
    for (uint32_t at = HEADER_WORDS; is_typed && at < m->size; at += word_count(inst_at(m, at)))
        is_typed = type_inst(&t, inst_at(m, at));
    return is_typed;
}

static void type_pointers(Module *m)
{
    if (has_op(m, OP_TYPE_UNTYPED_POINTER)) {
        if (!type_module(m)) {
            discard_edits(m);
            return;
        }
        report_rewrite(m, NULL);
        commit_merged_types(m);
    }
    drop_feature(m, &untyped_pointers);
}

const Rule untyped_pointers_rule = {
    NAMED_FEATURE("untyped-pointers"),
    .run = type_pointers,
    .summary = "give untyped pointers a type",
    .explanation = "Most drivers refuse SPV_KHR_untyped_pointers, and the others miscompile some "
                   "of it. Variables and chains point at their data, other pointers at bytes, and "
                   "each access casts to the type that it needs.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`unknown extension 'SPV_KHR_untyped_pointers'`, or `unsupported capability 4473`",
    .advice = "build without SPV_KHR_untyped_pointers",
    .needs[INTEL_CPU] = {.evidence = "refused up to 2024.2.1; wrong results on later builds"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1, unless that is built on LLVM 21"},
    .needs[RUSTICL] = {.evidence = "25.0 crashes, and 26.1 refuses a private variable"},
};
