#include "analysis/sources.h"
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "ir/types.h"

typedef struct Stores {
    IdLists into; /* by memory node */
    IdMap has_escaped;
} Stores;

static bool is_private(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassGeneric;
}

/* The node for the memory behind a pointer, if the driver can see what that holds. */
static Node memory_node(Module *m, Id pointer, Node unknown)
{
    uint32_t storage = pointer_storage(m, pointer);
    if (storage == SpvStorageClassInput || storage == SpvStorageClassWorkgroup)
        return NO_MEMORY;
    const Inst *origin = def(m, pointer_origin(m, pointer));
    if (is_a(origin, OP_VARIABLE)) {
        bool is_visible = is_private_variable(m, origin) || initializer_of(origin);
        return is_visible ? id_node(m, origin->id) : NO_MEMORY;
    }
    if (!is_private(real_storage_class(m, pointer)))
        return NO_MEMORY;
    bool is_kernel_argument =
        op(origin) == SpvOpFunctionParameter && is_kernel(m, function_of(m, origin));
    return is_kernel_argument ? id_node(m, origin->id) : unknown;
}

Node loaded_node(Module *m, Id pointer)
{
    return memory_node(m, pointer, ANY_PRIVATE_MEMORY);
}

Node stored_node(Module *m, Id pointer)
{
    return is_private(pointer_storage(m, pointer)) ? memory_node(m, pointer, STRAY_STORES)
                                                   : NO_MEMORY;
}

static void note_store(Module *m, Id pointer, Node source)
{
    Node memory = stored_node(m, pointer);
    if (memory != NO_MEMORY)
        list_add(&m->cache.stores->into, memory, source);
}

/* A variable whose address is passed on may be read and written through any unknown pointer. */
static void note_escape(Module *m, Id value)
{
    if (!is_private(pointer_storage(m, value)))
        return;
    Stores *stores = m->cache.stores;
    Node memory = memory_node(m, value, NO_MEMORY);
    if (memory != NO_MEMORY && !id_get(&stores->has_escaped, memory)) {
        id_set(&stores->has_escaped, memory, true);
        list_add(&stores->into, memory, STRAY_STORES);
        list_add(&stores->into, ANY_PRIVATE_MEMORY, memory);
    }
}

static void find_stores(Module *m)
{
    static const uint32_t passing_on[] = {SpvOpFunctionCall,    SpvOpPhi,
                                          SpvOpSelect,          SpvOpConvertPtrToU,
                                          SpvOpCompositeInsert, SpvOpCompositeConstruct};
    Stores *stores = m->cache.stores = NEW(&m->version_arena, Stores, 1);
    stores->into.heads = stores->has_escaped = id_map(m, &m->version_arena);
    list_add(&stores->into, ANY_PRIVATE_MEMORY, STRAY_STORES);

    FOR_EACH_OP (store, m, SpvOpStore) {
        note_store(m, word(store, STORE_POINTER), id_node(m, word(store, STORE_OBJECT)));
        note_escape(m, word(store, STORE_OBJECT));
    }
    FOR_EACH_IN_CLASS (copy, m, OP_COPY)
        note_store(m, word(copy, COPY_MEMORY_TARGET),
                   loaded_node(m, word(copy, COPY_MEMORY_SOURCE)));
    FOR_EACH_OP (inst, m, SpvOpExtInst) {
        if (opencl_op(m, inst) == OpenCLstd_Vstoren && arg_count(inst) > 4)
            note_store(m, inst->arg[4], id_node(m, inst->arg[2]));
    }
    FOR_EACH_OP (cast, m, SpvOpBitcast) {
        if (!is_pointer(m, cast->type))
            note_escape(m, cast->arg[0]);
    }
    for (size_t i = 0; i < COUNT_OF(passing_on); i++) {
        FOR_EACH_OP (inst, m, passing_on[i]) {
            bool may_pass_pointers =
                is_pointer(m, inst->type) || (op(inst) != SpvOpPhi && op(inst) != SpvOpSelect);
            for (uint32_t arg = 0; may_pass_pointers && arg < arg_count(inst); arg++)
                note_escape(m, inst->arg[arg]);
        }
    }
}

static void add_stored(Module *m, Node memory, Numbers *out)
{
    if (!m->cache.stores)
        find_stores(m);
    FOR_EACH_LISTED (source, &m->cache.stores->into, memory)
        PUSH(&m->version_arena, *out, source);
}

static void add_loaded(Module *m, Id pointer, Numbers *out)
{
    Node memory = loaded_node(m, pointer);
    if (memory != NO_MEMORY)
        PUSH(&m->version_arena, *out, memory);
}

static void add_arg(Module *m, const Inst *inst, uint32_t index, Numbers *out)
{
    if (index < arg_count(inst))
        PUSH(&m->version_arena, *out, id_node(m, inst->arg[index]));
}

static void add_arguments(Module *m, const Inst *parameter, Numbers *out)
{
    const Function *function = function_of(m, parameter);
    if (!has_role(m, function, CALLED))
        return;
    uint32_t position = parameter_position(m, parameter) + 1;
    FOR_EACH_LISTED (call, callers(m), function->begin->id)
        add_arg(m, inst_at(m, call), position, out);
}

static void add_returned(Module *m, const Function *function, Numbers *out)
{
    FOR_EACH_INST (inst, function) {
        if (op(inst) == SpvOpReturnValue)
            PUSH(&m->version_arena, *out, id_node(m, word(inst, RETURN_VALUE_VALUE)));
    }
}

/* The sources that are operands. */
static Span copied_args(const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpCompositeExtract:
    case SpvOpVectorExtractDynamic:
    case SpvOpFunctionCall:
        return (Span){0, 1, 1};
    case SpvOpCompositeInsert:
    case SpvOpVectorInsertDynamic:
    case SpvOpVectorShuffle:
        return (Span){0, 2, 1};
    case SpvOpCompositeConstruct:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return (Span){0, arg_count(inst), 1};
    case SpvOpSelect:
        return (Span){1, 3, 1};
    case SpvOpPhi:
        return (Span){0, arg_count(inst), 2};
    default:
        return (Span){0};
    }
}

void find_sources(Module *m, Node node, Numbers *out)
{
    const Inst *inst = node_inst(m, node);
    switch (op(inst)) {
    case SpvOpNop:
        if (node < FIRST_ID_NODE)
            add_stored(m, node, out);
        break;
    case SpvOpLoad:
        if (!is_volatile_load(inst))
            add_loaded(m, word(inst, LOAD_POINTER), out);
        break;
    case SpvOpExtInst:
        if (opencl_op(m, inst) == OpenCLstd_Vloadn && arg_count(inst) > 3)
            add_loaded(m, inst->arg[3], out);
        break;
    case SpvOpVariable:
    case OP_UNTYPED_VARIABLE:
        if (initializer_of(inst))
            PUSH(&m->version_arena, *out, id_node(m, initializer_of(inst)));
        if (is_private_variable(m, inst))
            add_stored(m, node, out);
        break;
    case SpvOpFunctionParameter:
        add_arguments(m, inst, out);
        if (is_private(storage_class(m, inst->type)))
            add_stored(m, node, out);
        break;
    case SpvOpFunction:
        add_returned(m, function_of(m, inst), out);
        break;
    default:
        FOR_EACH_IN_SPAN (arg, copied_args(inst))
            add_arg(m, inst, arg.at, out);
    }
}

static void keep_in_memory(Module *m, Id pointer)
{
    if (is_private(real_storage_class(m, pointer)))
        id_set(m->cache.in_memory, pointer_origin(m, pointer), EVEN_IF_INLINED);
}

/* A phi or a select of pointers, and the pointers that it chooses from. */
static void keep_chosen_in_memory(Module *m, uint32_t opcode)
{
    FOR_EACH_OP (choice, m, opcode) {
        for (uint32_t i = 2; is_pointer(m, choice->type) && i < word_count(choice); i++)
            keep_in_memory(m, word(choice, i));
    }
}

static void keep_indexed_in_memory(Module *m)
{
    FOR_EACH_IN_CLASS (inst, m, OP_CHAIN) {
        Chain chain;
        if (!is_private(storage_class(m, inst->type)) || !read_chain(m, inst, &chain))
            continue;
        for (uint32_t index = 0; index < chain.count; index++) {
            if (!is_constant(m, chain.indices[index]))
                keep_in_memory(m, chain.base);
        }
    }
}

static void keep_arguments_in_memory(Module *m, const Function *callee, const Inst *call)
{
    bool is_inlined = callee->entry && !is_dont_inline(callee);
    const Inst *parameter = callee->begin;
    for (uint32_t i = 1; i < arg_count(call); i++) {
        parameter = parameter == callee->end ? parameter : next_inst(parameter);
        if (!is_private(real_storage_class(m, call->arg[i])))
            continue;
        Id origin = pointer_origin(m, call->arg[i]);
        if (!is_inlined || op(parameter) != SpvOpFunctionParameter ||
            id_get(m->cache.in_memory, parameter->id) == EVEN_IF_INLINED)
            keep_in_memory(m, origin);
        else if (!id_get(m->cache.in_memory, origin))
            id_set(m->cache.in_memory, origin, UNTIL_INLINED);
    }
}

const IdMap *variables_in_memory(Module *m)
{
    if (m->cache.in_memory)
        return m->cache.in_memory;
    cached_id_map(m, &m->cache.in_memory);
    keep_chosen_in_memory(m, SpvOpPhi);
    keep_chosen_in_memory(m, SpvOpSelect);
    keep_indexed_in_memory(m);
    FOR_EACH_OP (store, m, SpvOpStore) {
        if (op(def(m, pointer_origin(m, word(store, STORE_OBJECT)))) == SpvOpFunctionParameter)
            keep_in_memory(m, word(store, STORE_OBJECT));
    }
    Numbers order = callees_first(m);
    FOR_EACH (uint32_t, index, order) {
        const Function *callee = &m->functions.items[*index];
        FOR_EACH_LISTED (call, callers(m), callee->begin->id)
            keep_arguments_in_memory(m, callee, inst_at(m, call));
    }
    return m->cache.in_memory;
}
