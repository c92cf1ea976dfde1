#include "analysis/pointers.h"
#include "ir/types.h"

bool read_chain(const Module *m, const Inst *inst, Chain *chain)
{
    uint32_t opcode = op(inst);
    chain->has_element = opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain ||
                         opcode == OP_UNTYPED_PTR_ACCESS_CHAIN ||
                         opcode == OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN;
    chain->in_bounds = opcode == SpvOpInBoundsAccessChain ||
                       opcode == SpvOpInBoundsPtrAccessChain ||
                       opcode == OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN ||
                       opcode == OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN;
    if (!chain->has_element && !chain->in_bounds && opcode != SpvOpAccessChain &&
        opcode != OP_UNTYPED_ACCESS_CHAIN)
        return false;

    /* An untyped chain names its type in front of the base. */
    uint32_t is_untyped = opcode >= VENDOR_OPS;
    if (word_count(inst) < 4 + is_untyped)
        return false;
    chain->base = inst->arg[is_untyped];
    chain->over = is_untyped ? inst->arg[0] : pointee(m, type_of(m, chain->base));
    chain->indices = inst->arg + is_untyped + 1;
    chain->count = arg_count(inst) - is_untyped - 1;
    return true;
}

Id step_type(const Module *m, const Chain *chain, uint32_t position, Id type)
{
    if (chain->has_element && position == 0)
        return type;
    uint64_t member = 0;
    if (op(def(m, type)) == SpvOpTypeStruct && !literal_bits(m, chain->indices[position], &member))
        return 0;
    return member_type(m, type, member);
}

Id reached_type(const Module *m, const Chain *chain)
{
    Id type = chain->over;
    for (uint32_t i = chain->has_element; i < chain->count; i++) {
        if (op(def(m, type)) == SpvOpTypeStruct &&
            int_width(m, type_of(m, chain->indices[i])) != 32)
            return 0;
        type = step_type(m, chain, i, type);
    }
    return type;
}

const Inst *as_instruction(Module *m, const Inst *inst)
{
    if (op(inst) != SpvOpSpecConstantOp)
        return inst;
    uint32_t opcode = inst->arg[0] & SpvOpCodeMask, length = word_count(inst) - 1;
    const OpInfo *info = opcode_info(opcode);
    if (length < info->min_words || (is_known_opcode(opcode) && !(info->classes & OP_PURE)))
        malformed(m, inst, "is no constant expression");
    Inst *plain = arena_alloc(&m->scratch, length * sizeof(uint32_t));
    *plain = (Inst){length << SpvWordCountShift | opcode, inst->type, inst->id};
    memcpy(plain->arg, inst->arg + 1, arg_count(plain) * sizeof(uint32_t));
    for (uint32_t i = 1; i <= info->leading_ids && i < length; i++) {
        if (!is_defined(m, word(plain, i)))
            malformed(m, inst, "has an operand that is not defined");
    }
    return plain;
}

/* The pointer that this one is made from, or 0. */
static inline Id parent_pointer(const Module *m, Id pointer)
{
    const Inst *inst = def(m, pointer);
    Chain chain;
    switch (op(inst)) {
    case SpvOpVariable:
    case SpvOpFunctionParameter:
        return 0;
    case SpvOpBitcast:
    case SpvOpCopyObject:
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr:
    case SpvOpGenericCastToPtrExplicit:
        return is_pointer(m, type_of(m, inst->arg[0])) ? inst->arg[0] : 0;
    case SpvOpSpecConstantOp: /* a cast or a typed chain, with its opcode first */
        return arg_count(inst) > 1 && is_pointer(m, inst->type) &&
                       is_pointer(m, type_of(m, inst->arg[1]))
                   ? inst->arg[1]
                   : 0;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return is_defined(m, inst->arg[0]) ? inst->arg[0] : 0;
    default:
        return read_chain(m, inst, &chain) && is_defined(m, chain.base) ? chain.base : 0;
    }
}

/* Remembering long paths keeps the total linear. */
static Id distant_origin(Module *m, Id pointer)
{
    IdMap *origins = cached_id_map(m, &m->cache.origins);
    Id origin = pointer;
    uint32_t steps = 0;
    for (Id next; (next = id_get(origins, origin)) || (next = parent_pointer(m, origin));
         origin = next) {
        if (++steps == m->bound)
            malformed(m, def(m, origin), "depends on its own result");
    }
    for (Id at = pointer, next; at != origin; at = next) {
        next = id_get(origins, at) ? id_get(origins, at) : parent_pointer(m, at);
        id_set(origins, at, origin);
    }
    return origin;
}

Id pointer_origin(Module *m, Id pointer)
{
    enum { SHORT_PATH = 6 };
    for (int step = 0; step < SHORT_PATH; step++) {
        Id parent = parent_pointer(m, pointer);
        if (!parent)
            return pointer;
        pointer = parent;
    }
    return distant_origin(m, pointer);
}

uint32_t real_storage_class(Module *m, Id pointer)
{
    uint32_t storage = pointer_storage(m, pointer);
    if (storage != SpvStorageClassGeneric)
        return storage;
    return pointer_storage(m, pointer_origin(m, pointer));
}
