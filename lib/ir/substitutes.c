/* Gives the users of a replaced id the value that stands in for it. */
#include "ir/commit.h"
#include "ir/operands.h"

/* Follows each chain once. */
void resolve_substitutes(Module *m)
{
    Edits *e = edits(m);
    FOR_EACH (Id, id, e->substituted) {
        Id last = *id;
        for (uint32_t steps = 0; id_get(&e->substitutes, last); steps++) {
            if (steps == e->substituted.count)
                malformed(m, def(m, *id), "depends on its own result");
            last = id_get(&e->substitutes, last);
        }
        for (Id at = *id, next; at != last; at = next) {
            next = id_get(&e->substitutes, at);
            id_set(&e->substitutes, at, last);
        }
    }
}

/* Backwards, since the selector of an OpSwitch says how to read the words after it. */
static void substitute_operands(const Module *m, const IdMap *substitutes, uint32_t *words)
{
    const Inst *inst = (const Inst *)words;
    for (uint32_t i = word_count(inst) - 1, first = first_operand(inst); i >= first; i--) {
        if (id_get(substitutes, words[i]) && word_kind(m, inst, i) == WORD_ID)
            words[i] = id_get(substitutes, words[i]);
    }
    if (has_typed_result(inst) && id_get(substitutes, inst->type))
        ((Inst *)words)->type = id_get(substitutes, inst->type);
}

static void substitute_range(Module *m, uint32_t at, uint32_t end)
{
    for (uint32_t *words = own_words(m); at < end; at += word_count(inst_at(m, at)))
        substitute_operands(m, &edits(m)->substitutes, words + at);
}

void substitute_uses(Module *m)
{
    const Edits *e = edits(m);
    if (!e->substituted.count)
        return;
    for (uint32_t i = 0; i < e->splices.count; i++) {
        for (Pending *pending = e->splices.items[i]->first; pending; pending = pending->next)
            substitute_operands(m, &e->substitutes, pending->words);
    }

    bool *has_uses = NEW(&m->scratch, bool, m->functions.count);
    FOR_EACH (Id, id, e->substituted) {
        const Function *function = find_function(m, def(m, *id));
        if (!function) {
            substitute_range(m, HEADER_WORDS, m->size);
            return;
        }
        has_uses[function_index(m, function)] = true;
    }
    FOR_EACH_FUNCTION (function, m) {
        if (has_uses[function_index(m, function)])
            substitute_range(m, offset_of(m, function->begin), offset_of(m, function->end));
    }
}
