#include "ir/operands.h"
#include "ir/types.h"

uint32_t switch_stride(const Module *m, const Inst *inst)
{
    return int_width(m, type_of(m, word(inst, 1))) > 32 ? 3 : 2;
}

static WordKind extended_word_kind(const Module *m, const Inst *inst, uint32_t index)
{
    if (index == 4)
        return WORD_LITERAL;
    if (inst->arg[0] != m->opencl_set)
        return is_inert(m, inst) ? WORD_ID : WORD_UNREADABLE;
    bool is_last = index == word_count(inst) - 1;
    return is_last && opencl_instruction_ends_in_literal(inst->arg[1]) ? WORD_LITERAL : WORD_ID;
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

WordKind later_word_kind(const Module *m, const Inst *inst, uint32_t index)
{
    if (op(inst) == SpvOpExtInst)
        return extended_word_kind(m, inst, index);
    if (op(inst) == SpvOpSwitch)
        return (index - 2) % switch_stride(m, inst) == 0 ? WORD_ID : WORD_LITERAL;

    const char *letter = opcode_info(op(inst))->operands;
    uint32_t at = 1;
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

static void note_unreadable_words(Module *m, uint32_t opcode)
{
    FOR_EACH_OP (inst, m, opcode) {
        if (opencl_op(m, inst) != NOT_OPENCL || !find_function(m, inst))
            continue;
        for (uint32_t i = 1; i < word_count(inst); i++) {
            if (is_defined(m, word(inst, i)) && word_kind(m, inst, i) == WORD_UNREADABLE)
                id_set(m->cache.unreadable_mentions, word(inst, i), true);
        }
    }
}

bool has_unreadable_mention(Module *m, Id id)
{
    if (!m->cache.unreadable_mentions) {
        cached_id_map(m, &m->cache.unreadable_mentions);
        /* The ids among memory operands are scopes and alias lists, which no pass replaces. */
        for (uint32_t opcode = 0; opcode <= VENDOR_OPS; opcode++) {
            if (opcode == SpvOpExtInst || opcode == VENDOR_OPS || !is_known_opcode(opcode))
                note_unreadable_words(m, opcode);
        }
    }
    return id_get(m->cache.unreadable_mentions, id);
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
