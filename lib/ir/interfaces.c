/* An entry point lists the inputs that its call tree uses, and from 1.4 on every such global. */
#include "ir/commit.h"
#include "ir/operands.h"
#include "ir/types.h"

static bool must_be_listed(Module *m, Id variable)
{
    return edits(m)->version >= VERSION_1_4 || pointer_storage(m, variable) == SpvStorageClassInput;
}

void list_in_interfaces(Module *m, Id variable)
{
    ASSERT(is_a(def(m, variable), OP_VARIABLE) && !is_private_variable(m, def(m, variable)));
    Edits *e = edits(m);
    if (must_be_listed(m, variable) && !hash_get(&e->is_listed, variable)) {
        hash_set(&m->version_arena, &e->is_listed, variable, true);
        PUSH(&m->version_arena, e->interface, variable);
    }
}

/* ---- Who uses what ---- */

static void note_pending_uses(Module *m, const Splice *splice, IdLists *users)
{
    const Function *around =
        splice->offset < m->size ? find_function(m, inst_at(m, splice->offset)) : NULL;
    Id function = around && offset_of(m, around->begin) != splice->offset ? around->begin->id : 0;
    for (Pending *pending = splice->first; pending; pending = pending->next) {
        const Inst *inst = (const Inst *)pending->words;
        if (op(inst) == SpvOpFunction)
            function = inst->id;
        for (uint32_t i = first_operand(inst); function && i < word_count(inst); i++) {
            Id used = word(inst, i);
            bool is_callee = op(inst) == SpvOpFunctionCall && i == FUNCTION_CALL_FUNCTION;
            if (is_callee ||
                (hash_get(&edits(m)->is_listed, used) && word_kind(m, inst, i) != WORD_LITERAL))
                list_add(users, used, function);
        }
    }
}

static IdLists find_callers(Module *m)
{
    IdLists users = {.heads = id_map(m, &m->scratch)};
    FOR_EACH_OP (call, m, SpvOpFunctionCall)
        list_add(&users, word(call, FUNCTION_CALL_FUNCTION), function_of(m, call)->begin->id);
    return users;
}

/* The callers, and for each variable to list the functions that use it now. Constants and
 * initializers pass a use on. */
static IdLists find_old_users(Module *m, const Edits *e)
{
    IdMap watched = id_map(m, &m->scratch);
    Numbers globals = {0};
    FOR_EACH (Id, variable, e->interface) {
        id_set(&watched, *variable, true);
        PUSH(&m->scratch, globals, *variable);
    }
    static const uint32_t carriers[] = {SpvOpSpecConstantOp, SpvOpSpecConstantComposite,
                                        SpvOpConstantComposite};
    for (size_t i = 0; i < COUNT_OF(carriers); i++) {
        FOR_EACH_OP (inst, m, carriers[i]) {
            if (!is_vector(m, inst->type)) {
                id_set(&watched, inst->id, true);
                PUSH(&m->scratch, globals, inst->id);
            }
        }
    }
    IdLists users = find_callers(m), offsets = find_users(m, &watched);
    FOR_EACH (Id, global, globals) {
        FOR_EACH_LISTED (offset, &offsets, *global) {
            const Inst *user = inst_at(m, offset);
            const Function *function = find_function(m, user);
            if (function || id_get(&watched, has_typed_result(user) ? user->id : 0))
                list_add(&users, *global, function ? function->begin->id : user->id);
        }
    }
    return users;
}

/* For each function its callers, and for each variable to list the functions that start to use it.
 */
static IdLists find_new_users(Module *m, const Edits *e)
{
    IdLists users = find_callers(m);
    for (uint32_t i = 0; i < e->splices.count; i++)
        note_pending_uses(m, e->splices.items[i], &users);
    FOR_EACH (Id, id, e->substituted) {
        Id substitute = id_get(&e->substitutes, *id);
        const Function *function = find_function(m, def(m, *id));
        if (function && hash_get(&e->is_listed, substitute))
            list_add(&users, substitute, function->begin->id);
    }
    return users;
}

/* ---- From the variables up to the entry points ---- */

/* One walk for each variable is exact, but quadratic for many variables under a deep call tree. So
 * once a linear budget is spent, all the rest make one batch: an entry point may list too many. */
typedef struct Batches {
    IdLists by_function; /* each batch as the index of its first variable */
    uint32_t last;
} Batches;

static uint32_t batch_end(const Batches *batches, const Edits *e, uint32_t first)
{
    return first == batches->last ? e->interface.count : first + 1;
}

static Batches find_batches(Module *m, const Edits *e, IdLists users)
{
    enum { STEPS_PER_WORD = 4 };
    Batches batches = {{.heads = id_map(m, &m->scratch)}, e->interface.count - 1};
    IdMap is_entry_point = id_map(m, &m->scratch), reached_by = is_entry_point;
    FOR_EACH_OP (entry, m, SpvOpEntryPoint)
        id_set(&is_entry_point, word(entry, ENTRY_POINT_ENTRY_POINT), true);

    Numbers work = {0};
    uint64_t steps = 0;
    for (uint32_t batch = 0; batch <= batches.last; batch++) {
        if (steps > (uint64_t)m->size * STEPS_PER_WORD)
            batches.last = batch;
        for (uint32_t i = batch; i < batch_end(&batches, e, batch); i++)
            PUSH(&m->scratch, work, e->interface.items[i]);
        while (work.count) {
            Id used = POP(work);
            FOR_EACH_LISTED (function, &users, used) {
                steps++;
                if (id_get(&reached_by, function) == batch + 1)
                    continue;
                id_set(&reached_by, function, batch + 1);
                PUSH(&m->scratch, work, function);
                if (id_get(&is_entry_point, function))
                    list_add(&batches.by_function, function, batch);
            }
        }
    }
    return batches;
}

/* ---- The lists ---- */

typedef struct Listing {
    Module *m;
    Numbers variables;
    IdMap listed_by; /* the offset of the last entry point that has the variable */
} Listing;

static void list_once(Listing *l, const Inst *entry, Id variable)
{
    Module *m = l->m;
    if (id_get(&edits(m)->substitutes, variable))
        variable = id_get(&edits(m)->substitutes, variable);
    if (is_defined(m, variable) && !id_get(&edits(m)->is_retired, variable) &&
        must_be_listed(m, variable) && id_get(&l->listed_by, variable) != offset_of(m, entry)) {
        id_set(&l->listed_by, variable, offset_of(m, entry));
        PUSH(&m->scratch, l->variables, variable);
    }
}

static uint32_t first_listed(const Module *m, const Inst *entry)
{
    size_t name_length = strlen(string_at(m, entry, ENTRY_POINT_NAME));
    return ENTRY_POINT_NAME + 1 + (uint32_t)(name_length / sizeof(Id));
}

/* Returns whether the list changes. */
static bool edit_interface(Listing *l, const Inst *entry, const Batches *batches)
{
    Module *m = l->m;
    const Edits *e = edits(m);
    uint32_t first = first_listed(m, entry);
    l->variables.count = 0;
    for (uint32_t i = first; i < word_count(entry); i++)
        list_once(l, entry, word(entry, i));
    FOR_EACH_LISTED (batch, &batches->by_function, word(entry, ENTRY_POINT_ENTRY_POINT)) {
        for (uint32_t i = batch; i < batch_end(batches, e, batch); i++)
            list_once(l, entry, e->interface.items[i]);
    }
    bool is_same = first + l->variables.count == word_count(entry);
    for (uint32_t i = 0; is_same && i < l->variables.count; i++)
        is_same = word(entry, first + i) == l->variables.items[i];
    if (is_same)
        return false;
    uint32_t *copy = edit_inst(m, entry, first + l->variables.count);
    for (uint32_t i = 0; i < l->variables.count; i++)
        copy[first + i] = l->variables.items[i];
    return true;
}

static bool replaces_global_variable(Module *m, const Edits *e)
{
    FOR_EACH (Id, id, e->substituted) {
        if (is_a(def(m, *id), OP_VARIABLE) && !is_private_variable(m, def(m, *id)))
            return true;
    }
    return false;
}

void edit_interfaces(Module *m)
{
    const Edits *e = edits(m);
    if (!e->interface.count && is_empty_map(&e->is_retired) && !replaces_global_variable(m, e))
        return;
    Batches batches = e->interface.count ? find_batches(m, e, find_new_users(m, e)) : (Batches){0};
    Listing listing = {.m = m, .listed_by = id_map(m, &m->scratch)};
    FOR_EACH_OP (entry, m, SpvOpEntryPoint)
        edit_interface(&listing, entry, &batches);
}

static bool every_entry_point_lists_all(Module *m, const Edits *e)
{
    IdMap listed_by = id_map(m, &m->scratch);
    FOR_EACH_OP (entry, m, SpvOpEntryPoint) {
        uint32_t first = first_listed(m, entry);
        if (word_count(entry) != first + e->interface.count)
            return false;
        for (uint32_t i = first; i < word_count(entry); i++) {
            if (!hash_get(&e->is_listed, word(entry, i)) ||
                id_get(&listed_by, word(entry, i)) == offset_of(m, entry))
                return false;
            id_set(&listed_by, word(entry, i), offset_of(m, entry));
        }
    }
    return true;
}

Numbers complete_interfaces(Module *m)
{
    Edits *e = edits(m);
    Numbers changed = {0};
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (!is_private_variable(m, variable))
            list_in_interfaces(m, variable->id);
    }
    if (!every_entry_point_lists_all(m, e)) {
        Batches batches =
            e->interface.count ? find_batches(m, e, find_old_users(m, e)) : (Batches){0};
        /* Listing too many would change a valid module. */
        if (batches.last + 1 < e->interface.count)
            e->interface.count = batches.last;
        Listing listing = {.m = m, .listed_by = id_map(m, &m->scratch)};
        FOR_EACH_OP (entry, m, SpvOpEntryPoint) {
            if (edit_interface(&listing, entry, &batches))
                PUSH(&m->scratch, changed, offset_of(m, entry));
        }
    }
    e->interface.count = 0;
    e->is_listed = (HashMap){0};
    return changed;
}
