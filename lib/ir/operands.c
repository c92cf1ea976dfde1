#include "ir/operands.h"
#include "ir/types.h"

uint32_t switch_stride(const Module *m, const Inst *inst)
{
    return 1 + literal_words(int_width(m, type_of(m, word(inst, SWITCH_SELECTOR))));
}

/* The older debug sets mix ids and literals, except in what stands among the code. */
static bool has_only_ids(const Module *m, Id set, uint32_t number)
{
    enum { DEBUG_SCOPE = 23, DEBUG_DECLARE = 28, DEBUG_VALUE = 29 };
    return is_non_semantic_set(m, set) ||
           (is_debug_set(m, set) &&
            (number == DEBUG_SCOPE || number == DEBUG_DECLARE || number == DEBUG_VALUE));
}

static WordKind extended_word_kind(const Module *m, const Inst *inst, uint32_t index)
{
    Id set = word(inst, EXT_INST_SET);
    uint32_t number = word(inst, EXT_INST_INSTRUCTION);
    if (index == EXT_INST_INSTRUCTION)
        return WORD_LITERAL;
    if (set != m->opencl_set)
        return has_only_ids(m, set, number) ? WORD_ID : WORD_UNREADABLE;
    bool is_last = index == word_count(inst) - 1;
    return is_last && opencl_instruction_ends_in_literal(number) ? WORD_LITERAL : WORD_ID;
}

/* Up to two masks. After each comes an alignment if it says so, and ids if it has rare bits. */
static WordKind memory_word_kind(const Inst *inst, uint32_t mask_at, uint32_t index)
{
    const uint32_t without_ids =
        SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
    for (;;) {
        uint32_t mask = word(inst, mask_at);
        mask_at += mask & SpvMemoryAccessAlignedMask ? 2 : 1;
        if (index < mask_at)
            return WORD_LITERAL;
        if (mask & ~without_ids)
            return WORD_UNREADABLE;
    }
}

/* By the grammar of `opcode`, whose operands `inst` has `shift` words later than usual. */
static WordKind listed_word_kind(const Inst *inst, uint32_t opcode, uint32_t shift, uint32_t index)
{
    const char *letter = opcode_info(opcode)->operands;
    uint32_t at = 1 + shift;
    for (; at < index && *letter && letter[1] != '*'; at++)
        letter++;
    switch (*letter) {
    case 'i':
        return WORD_ID;
    case 'l':
        return WORD_LITERAL;
    case 'm':
        return memory_word_kind(inst, at, index);
    default:
        return WORD_UNREADABLE;
    }
}

WordKind later_word_kind(const Module *m, const Inst *inst, uint32_t index)
{
    switch (op(inst)) {
    case SpvOpExtInst:
        return extended_word_kind(m, inst, index);
    case SpvOpSwitch:
        return (index - SWITCH_DEFAULT) % switch_stride(m, inst) == 0 ? WORD_ID : WORD_LITERAL;
    case SpvOpConstant:
    case SpvOpSpecConstant:
    case SpvOpTypeFloat:
        return WORD_LITERAL;
    case SpvOpDecorateId:
    case SpvOpExecutionModeId:
        return index == DECORATE_ID_DECORATION ? WORD_LITERAL : WORD_ID;
    case SpvOpSpecConstantOp:
        if (index == SPEC_CONSTANT_OP_OPCODE)
            return WORD_LITERAL;
        return listed_word_kind(inst, word(inst, SPEC_CONSTANT_OP_OPCODE), 1, index);
    default:
        return listed_word_kind(inst, op(inst), 0, index);
    }
}

static void note_unreadable_words(Module *m, const Inst *inst)
{
    bool is_global = !find_function(m, inst);
    bool is_debug = is_a(inst, OP_EXTENDED) && is_debug_set(m, optional_word(inst, EXT_INST_SET));
    for (uint32_t i = 1; i < word_count(inst); i++) {
        Id id = word(inst, i);
        /* Debug information has types of its own, so this is a line number or the like. */
        if (is_debug && is_a(def(m, id), OP_TYPE) && !is_void(m, id))
            continue;
        if (is_defined(m, id) &&
            (word_kind(m, inst, i) == WORD_UNREADABLE || op(inst) == SpvOpTypeForwardPointer) &&
            !(is_global && find_function(m, def(m, id))))
            id_set(m->cache.unreadable_mentions, id, true);
    }
}

/* The ids among memory operands are scopes and alias lists, which no pass replaces. */
static bool may_be_unreadable(uint32_t opcode)
{
    return opcode == SpvOpExtInst || opcode == SpvOpSpecConstantOp ||
           opcode == SpvOpGroupMemberDecorate || opcode == SpvOpTypeForwardPointer ||
           opcode == VENDOR_OPS || !is_known_opcode(opcode);
}

bool has_unreadable_mention(Module *m, Id id)
{
    if (!m->cache.unreadable_mentions) {
        cached_id_map(m, &m->cache.unreadable_mentions);
        for (uint32_t opcode = 0; opcode <= VENDOR_OPS; opcode++) {
            if (!may_be_unreadable(opcode))
                continue;
            FOR_EACH_OP (inst, m, opcode) {
                if (opencl_op(m, inst) == NOT_OPENCL && !is_a(inst, OP_DECORATION))
                    note_unreadable_words(m, inst);
            }
        }
    }
    return id_get(m->cache.unreadable_mentions, id);
}

IdLists find_users(Module *m, const IdMap *watched)
{
    IdLists users = {.heads = id_map(m, &m->scratch)};
    for (const Inst *inst = m->memory_model, *end = inst_at(m, m->size); inst != end;
         inst = next_inst(inst)) {
        for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
            Id id = word(inst, i);
            if ((watched ? id_get(watched, id) : is_defined(m, id)) &&
                !is_a(inst, OP_PREAMBLE | OP_ANNOTATION) && word_kind(m, inst, i) != WORD_LITERAL)
                list_add(&users, id, offset_of(m, inst));
        }
    }
    return users;
}

void visit_uses(const Module *m, const Function *function, const IdMap *watched, UseVisitor *visit,
                void *context)
{
    FOR_EACH_INST (inst, function) {
        for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
            if (id_get(watched, word(inst, i)) && word_kind(m, inst, i) != WORD_LITERAL)
                visit(context, inst, i);
        }
    }
}
