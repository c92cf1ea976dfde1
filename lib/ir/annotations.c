/* Keeps names and decorations in step with a pass's edits. */
#include "ir/commit.h"

#include <string.h>

static void annotate(Module *m, const Inst *annotation, Id target)
{
    if (!target)
        return;
    uint32_t *copy = insert_at(m, &edits(m)->cursor, op(annotation), word_count(annotation));
    memcpy(copy, annotation, word_count(annotation) * sizeof *copy);
    copy[DECORATE_TARGET] = target;
}

/* Writes at the cursor what becomes of one name or decoration of `id`. */
static void pass_on(Module *m, const Inst *annotation, Id id)
{
    uint32_t entry = id_get(&edits(m)->transfers, id);
    AnnotationTransfer transfer = entry & 7;
    Id receiver = entry >> 3;
    bool is_name = op(annotation) == SpvOpName;
    bool is_fast_math =
        !is_name && word(annotation, DECORATE_DECORATION) == SpvDecorationFPFastMathMode;

    if (transfer == COPY_ALL || (transfer == DROP_FAST_MATH && !is_fast_math))
        annotate(m, annotation, id);
    if (transfer != MOVE_NAMES || is_name)
        annotate(m, annotation, receiver);
}

static void edit_direct(Module *m, const Inst *annotation)
{
    if (id_get(&edits(m)->transfers, word(annotation, DECORATE_TARGET))) {
        cursor_before(m, annotation);
        pass_on(m, annotation, word(annotation, DECORATE_TARGET));
        remove_inst(m, annotation);
    }
}

/* An id with a transfer leaves its group, and gets the group's decorations one by one. */
static void edit_group(Module *m, const Inst *application, const IdLists *group_decorations)
{
    Numbers staying = {0};
    cursor_before(m, application);
    for (uint32_t i = GROUP_DECORATE_TARGETS; i < word_count(application); i++) {
        Id target = word(application, i);
        if (!id_get(&edits(m)->transfers, target)) {
            PUSH(&m->scratch, staying, target);
            continue;
        }
        FOR_EACH_LISTED (offset, group_decorations,
                         word(application, GROUP_DECORATE_DECORATION_GROUP))
            pass_on(m, inst_at(m, offset), target);
    }
    uint32_t *copy = edit_inst(m, application, GROUP_DECORATE_TARGETS + staying.count);
    for (uint32_t i = 0; i < staying.count; i++)
        copy[GROUP_DECORATE_TARGETS + i] = staying.items[i];
}

/* The members of a substitute have annotations of their own. */
static void drop_member_annotations(Module *m, uint32_t opcode)
{
    FOR_EACH_OP (inst, m, opcode) {
        if (id_get(&edits(m)->substitutes, optional_word(inst, MEMBER_DECORATE_STRUCTURE_TYPE)))
            remove_inst(m, inst);
    }
}

void edit_annotations(Module *m)
{
    if (is_empty_map(&edits(m)->transfers))
        return;
    IdLists group_decorations = {.heads = id_map(m, &m->scratch)};
    FOR_EACH_OP (name, m, SpvOpName)
        edit_direct(m, name);
    FOR_EACH_IN_CLASS (inst, m, OP_DECORATION) {
        if (word_count(inst) <= DECORATE_DECORATION)
            continue;
        edit_direct(m, inst);
        Id target = word(inst, DECORATE_TARGET);
        if (has_op(m, SpvOpGroupDecorate) && op(def(m, target)) == SpvOpDecorationGroup)
            list_add(&group_decorations, target, offset_of(m, inst));
    }
    FOR_EACH_OP (application, m, SpvOpGroupDecorate)
        edit_group(m, application, &group_decorations);
    drop_member_annotations(m, SpvOpMemberName);
    drop_member_annotations(m, SpvOpMemberDecorate);
    drop_member_annotations(m, SpvOpMemberDecorateString);
}
