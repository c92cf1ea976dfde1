#include "hints/dropping.h"
#include "ir/features.h"
#include "transform/lower.h"

static bool is_in(Range range, uint32_t value)
{
    return range.first && value >= range.first && value <= range.last;
}

/* ---- Hints ---- */

static bool is_declared(const Module *m, const Hint *hint)
{
    bool found = has_capability(m, hint->capability);
    for (size_t i = 0; i < COUNT_OF(hint->extensions) && hint->extensions[i]; i++)
        found |= has_extension(m, hint->extensions[i]);
    return found;
}

static void drop_decoration(Module *m, const Hint *hint, const Inst *inst, uint32_t at)
{
    uint32_t decoration = optional_word(inst, at), mode = optional_word(inst, at + 1);
    if (is_in(hint->decorations, decoration) ||
        (decoration == SpvDecorationFuncParamAttr && hint->attribute && mode == hint->attribute))
        remove_inst(m, inst);
    else if (decoration == SpvDecorationFPFastMathMode && mode & hint->fast_math)
        edit_operands(m, inst)[at + 1] &= ~hint->fast_math;
}

static void drop_modes(Module *m, const Hint *hint, uint32_t opcode)
{
    FOR_EACH_OP (inst, m, opcode) {
        if (is_in(hint->modes, word(inst, EXECUTION_MODE_MODE)))
            remove_inst(m, inst);
    }
}

static void drop_instructions(Module *m, const Hint *hint)
{
    FOR_EACH_OP (inst, m, VENDOR_OPS) {
        if (!is_in(hint->opcodes, op(inst)))
            continue;
        if (!has_typed_result(inst)) {
            retire_inst(m, inst);
            continue;
        }
        if (!find_function(m, inst) || !arg_count(inst) || !is_defined(m, inst->arg[0]) ||
            type_of(m, inst->arg[0]) != inst->type)
            malformed(m, inst, "has no operand of its own type");
        cursor_before(m, inst);
        replace_inst(m, inst, inst->arg[0]);
    }
}

static uint32_t count_bits(uint32_t bits)
{
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* Each mask is followed by one word for each of its bits but two. */
static void drop_memory_operands(Module *m, const Hint *hint, uint32_t opcode, uint32_t first_mask)
{
    const uint32_t without_word = SpvMemoryAccessVolatileMask | SpvMemoryAccessNontemporalMask |
                                  SpvMemoryAccessNonPrivatePointerMask;
    Numbers kept = {0};
    FOR_EACH_OP (inst, m, opcode) {
        kept.count = 0;
        for (uint32_t at = first_mask; at < word_count(inst);) {
            uint32_t mask = word(inst, at++), staying = mask & ~hint->memory_access;
            PUSH(&m->scratch, kept, staying);
            for (uint32_t i = 0; i < count_bits(staying & ~without_word); i++)
                PUSH(&m->scratch, kept, optional_word(inst, at + i));
            at += count_bits(mask & ~without_word);
        }
        if (kept.count && first_mask + kept.count < word_count(inst))
            memcpy(edit_inst(m, inst, first_mask + kept.count) + first_mask, kept.items,
                   kept.count * sizeof *kept.items);
    }
}

static void drop_loop_controls(Module *m, const Hint *hint, uint32_t opcode, uint32_t mask_at)
{
    const uint32_t without_word = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask |
                                  SpvLoopControlDependencyInfiniteMask;
    FOR_EACH_OP (inst, m, opcode) {
        uint32_t mask = optional_word(inst, mask_at), staying = mask & ~hint->loop_control;
        uint32_t length = mask_at + 1 + count_bits(staying & ~without_word);
        if (staying != mask)
            edit_inst(m, inst, MIN(length, word_count(inst)))[mask_at] = staying;
    }
}

static void drop_hint(Module *m, const Hint *hint)
{
    const CapabilityInfo *info = capability_info(hint->capability);
    if (info && info->implied && has_capability(m, hint->capability))
        add_capability(m, info->implied);
    drop_capability(m, hint->capability);
    for (size_t i = 0; i < COUNT_OF(hint->extensions) && hint->extensions[i]; i++)
        drop_extension(m, hint->extensions[i]);
    FOR_EACH_IN_CLASS (inst, m, OP_DECORATION)
        drop_decoration(m, hint, inst, DECORATE_DECORATION);
    FOR_EACH_OP (inst, m, SpvOpMemberDecorate)
        drop_decoration(m, hint, inst, MEMBER_DECORATE_DECORATION);
    drop_modes(m, hint, SpvOpExecutionMode);
    drop_modes(m, hint, SpvOpExecutionModeId);
    drop_instructions(m, hint);
    if (hint->loop_control) {
        drop_loop_controls(m, hint, SpvOpLoopMerge, LOOP_MERGE_LOOP_CONTROL);
        drop_loop_controls(m, hint, SpvOpLoopControlINTEL, 1);
    }
    if (hint->memory_access) {
        drop_memory_operands(m, hint, SpvOpLoad, LOAD_MEMORY_ACCESS);
        drop_memory_operands(m, hint, SpvOpStore, STORE_MEMORY_ACCESS);
        drop_memory_operands(m, hint, SpvOpCopyMemory, COPY_MEMORY_MEMORY_ACCESS);
        drop_memory_operands(m, hint, SpvOpCopyMemorySized, COPY_MEMORY_SIZED_MEMORY_ACCESS);
    }
}

/* LLVM 23 writes FPFastMathDefault with neither its capability nor its extension. */
static bool has_mode(const Module *m, const Hint *hint)
{
    FOR_EACH_OP (inst, m, SpvOpExecutionModeId) {
        if (is_in(hint->modes, word(inst, EXECUTION_MODE_ID_MODE)))
            return true;
    }
    return false;
}

void drop_hints(Module *m, const Hint *hints, size_t count)
{
    for (const Hint *hint = hints; hint < hints + count; hint++) {
        if (is_declared(m, hint) || has_mode(m, hint)) {
            drop_hint(m, hint);
            report_rewrite(m, NULL);
        }
    }
}

/* ---- Extended instruction sets ---- */

static Id set_of(const Inst *inst)
{
    return is_a(inst, OP_EXTENDED) ? optional_word(inst, EXT_INST_SET) : 0;
}

static const Inst *find_staying_user(const Module *m, SetTest *is_chosen)
{
    FOR_EACH_IN_CLASS (inst, m, OP_EXTENDED) {
        bool stays = is_non_semantic_set(m, set_of(inst)) && !is_chosen(m, set_of(inst));
        for (uint32_t i = EXT_INST_OPERAND_1; stays && i < word_count(inst); i++) {
            if (is_chosen(m, set_of(def(m, word(inst, i)))))
                return inst;
        }
    }
    return NULL;
}

bool has_set(const Module *m, SetTest *is_chosen)
{
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_chosen(m, word(import, EXT_INST_IMPORT_RESULT)))
            return true;
    }
    return false;
}

void drop_sets(Module *m, SetTest *is_chosen)
{
    if (!has_set(m, is_chosen))
        return;
    bool keeps_non_semantic = false;
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        Id set = word(import, EXT_INST_IMPORT_RESULT);
        keeps_non_semantic |= !is_chosen(m, set) && is_non_semantic_set(m, set);
    }
    const Inst *user = keeps_non_semantic ? find_staying_user(m, is_chosen) : NULL;
    if (user) {
        report_left(m, user, "debug information refers to an instruction of the set");
        return;
    }
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_chosen(m, word(import, EXT_INST_IMPORT_RESULT))) {
            retire_inst(m, import);
            report_rewrite(m, import);
        }
    }
    FOR_EACH_IN_CLASS (inst, m, OP_EXTENDED) {
        if (is_chosen(m, set_of(inst)))
            retire_inst(m, inst);
    }
    if (!keeps_non_semantic) {
        drop_extension(m, "SPV_KHR_non_semantic_info");
        drop_extension(m, "SPV_KHR_relaxed_extended_instruction");
    }
}
