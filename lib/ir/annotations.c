/* Keeps what refers to ids from outside the functions in step with a pass's edits. */
#include "ir/edits.h"

#include <string.h>

static const uint32_t decorating_opcodes[] = {SpvOpDecorate, SpvOpDecorateId, VENDOR_OPS};

static bool is_decoration(const Inst *inst)
{
    return op(inst) == SpvOpDecorate || op(inst) == SpvOpDecorateId ||
           (op(inst) == SpvOpDecorateString && word_count(inst) > 2);
}

static void annotate(Module *m, const Inst *annotation, Id target)
{
    if (!target)
        return;
    uint32_t *copy = insert_at(m, &edits(m)->cursor, op(annotation), word_count(annotation));
    memcpy(copy, annotation, word_count(annotation) * sizeof *copy);
    copy[1] = target;
}

/* Writes at the cursor what becomes of one name or decoration of `id`. */
static void pass_on(Module *m, const Inst *annotation, Id id)
{
    uint32_t entry = id_get(&edits(m)->transfers, id);
    AnnotationTransfer transfer = entry & 7;
    Id receiver = entry >> 3;
    bool is_name = op(annotation) == SpvOpName;
    bool is_fast_math = !is_name && word(annotation, 2) == SpvDecorationFPFastMathMode;

    if (transfer == COPY_ALL || (transfer == DROP_FAST_MATH && !is_fast_math))
        annotate(m, annotation, id);
    if (transfer != MOVE_NAMES || is_name)
        annotate(m, annotation, receiver);
}

static void edit_direct(Module *m, const Inst *annotation)
{
    if (id_get(&edits(m)->transfers, word(annotation, 1))) {
        cursor_before(m, annotation);
        pass_on(m, annotation, word(annotation, 1));
        remove_inst(m, annotation);
    }
}

/* An id with a transfer leaves its group, and gets the group's decorations one by one. */
static void edit_group(Module *m, const Inst *application, const IdLists *group_decorations)
{
    Numbers staying = {0};
    cursor_before(m, application);
    for (uint32_t i = 2; i < word_count(application); i++) {
        Id target = word(application, i);
        if (!id_get(&edits(m)->transfers, target)) {
            PUSH(&m->scratch, staying, target);
            continue;
        }
        FOR_EACH_LISTED (offset, group_decorations, word(application, 1))
            pass_on(m, inst_at(m, offset), target);
    }
    uint32_t *copy = edit_inst(m, application, 2 + staying.count);
    for (uint32_t i = 0; i < staying.count; i++)
        copy[2 + i] = staying.items[i];
}

static void apply_transfers(Module *m)
{
    IdLists group_decorations = {.heads = id_map(m, &m->scratch)};
    FOR_EACH_OP (name, m, SpvOpName)
        edit_direct(m, name);
    for (size_t i = 0; i < COUNT_OF(decorating_opcodes); i++) {
        FOR_EACH_OP (inst, m, decorating_opcodes[i]) {
            if (!is_decoration(inst))
                continue;
            edit_direct(m, inst);
            if (has_op(m, SpvOpGroupDecorate) && op(def(m, word(inst, 1))) == SpvOpDecorationGroup)
                list_add(&group_decorations, word(inst, 1), offset_of(m, inst));
        }
    }
    FOR_EACH_OP (application, m, SpvOpGroupDecorate)
        edit_group(m, application, &group_decorations);
}

/* An entry point lists the inputs that it uses, and from 1.4 on every global. It may list more. */
void list_in_interfaces(Module *m, Id variable)
{
    Edits *e = edits(m);
    bool is_needed = e->version >= VERSION_1_4 || def(m, variable)->arg[0] == SpvStorageClassInput;
    if (is_needed && !hash_get(&e->is_listed, variable)) {
        hash_set(&m->version_arena, &e->is_listed, variable, true);
        PUSH(&m->version_arena, e->interface, variable);
    }
}

static void rewrite_interfaces(Module *m, const Edits *e)
{
    IdMap listed_by = id_map(m, &m->scratch);
    Numbers listed = {0};
    FOR_EACH_OP (entry, m, SpvOpEntryPoint) {
        uint32_t first = 4 + (uint32_t)(strlen(string_at(m, entry, 3)) / sizeof(Id));
        listed.count = 0;
        for (uint32_t i = first; i < word_count(entry); i++) {
            Id variable = word(entry, i);
            if (is_defined(m, variable) && !id_get(&e->is_replaced, variable)) {
                id_set(&listed_by, variable, offset_of(m, entry));
                PUSH(&m->scratch, listed, variable);
            }
        }
        FOR_EACH (Id, variable, e->interface) {
            if (id_get(&listed_by, *variable) != offset_of(m, entry))
                PUSH(&m->scratch, listed, *variable);
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the interface is not empty */
        memcpy(edit_inst(m, entry, first + listed.count) + first, listed.items,
               listed.count * sizeof(Id));
    }
}

void edit_annotations(Module *m)
{
    Edits *e = edits(m);
    if (!is_empty_map(&e->transfers))
        apply_transfers(m);
    if (e->interface.count)
        rewrite_interfaces(m, e);
}
