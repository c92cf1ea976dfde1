/* Gives the users of a replaced id the value that stands in for it. */
#include "ir/edits.h"
#include "ir/operands.h"

/* A substitute may have a substitute. Follows each such chain once. */
static void shorten_chains(const Module *m, Edits *e)
{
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
}

/* By function index. The last entry stands for all of them, as any may use a global. */
static const bool *find_users(Module *m, const Edits *e)
{
    bool *has_uses = NEW(&m->scratch, bool, m->functions.count + 1);
    FOR_EACH (Id, id, e->substituted) {
        const Function *function = find_function(m, def(m, *id));
        has_uses[function ? function_index(m, function) : m->functions.count] = true;
    }
    return has_uses;
}

void substitute_uses(Module *m)
{
    Edits *e = edits(m);
    if (!e->substituted.count || !m->functions.count)
        return;
    shorten_chains(m, e);
    for (uint32_t i = 0; i < e->splices.count; i++) {
        const Splice *splice = e->splices.items[i];
        if (splice->offset <= offset_of(m, m->functions.items[0].begin))
            continue;
        for (Pending *pending = splice->first; pending; pending = pending->next)
            substitute_operands(m, &e->substitutes, pending->words);
    }

    const bool *has_uses = find_users(m, e);
    uint32_t *words = own_words(m);
    FOR_EACH_FUNCTION (function, m) {
        if (has_uses[function_index(m, function)] || has_uses[m->functions.count]) {
            FOR_EACH_INST (inst, function)
                substitute_operands(m, &e->substitutes, words + offset_of(m, inst));
        }
    }
}
