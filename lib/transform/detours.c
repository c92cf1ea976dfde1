#include "transform/detours.h"
#include "analysis/layout.h"
#include "ir/builder.h"
#include "ir/operands.h"

Detours detours_create(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    return (Detours){m, .new_sources.heads = empty, .is_target = empty};
}

static void note_target(Detours *d, Id target)
{
    if (!id_get(&d->is_target, target))
        PUSH(&d->m->scratch, d->targets, target);
    id_set(&d->is_target, target, true);
}

Id find_detour(const Detours *d, const Block *source, Id target)
{
    return hash_get(&d->labels, pair_key(label_id(source), target));
}

Id begin_detour(Detours *d, const Block *source, Id target)
{
    Module *m = d->m;
    Id detour = new_id(m);
    hash_set(&m->scratch, &d->labels, pair_key(label_id(source), target), detour);
    note_target(d, target);
    cursor_after(m, source->terminator);
    EMIT_STATEMENT(m, SpvOpLabel, detour);
    return detour;
}

void take_detours(Detours *d, const Block *source)
{
    uint32_t *copy = edit_operands(d->m, source->terminator);
    FOR_EACH_TARGET (target, d->m, source->terminator) {
        Id detour = find_detour(d, source, copy[target.at]);
        copy[target.at] = detour ? detour : copy[target.at];
    }
}

void add_dead_edge(Detours *d, Id detour, Id target)
{
    list_add(&d->new_sources, target, detour);
    note_target(d, target);
}

void rename_block(Module *m, const Inst *inst, const Block *old, Id new_label)
{
    Span labels = op(inst) == SpvOpPhi ? (Span){first_operand(inst) + 1, word_count(inst), 2}
                                       : targets_of(m, inst);
    FOR_EACH_IN_SPAN (label, labels) {
        if (word(inst, label.at) == label_id(old))
            edit_operands(m, inst)[label.at] = new_label;
    }
}

/* PoCL can crash on an undef in a phi. */
Id unused_value(Module *m, Id type)
{
    return layout_of(m, type).is_opaque ? undef(m, type) : null_constant(m, type);
}

/* Some producers list a source once for each edge. Its detour must appear once. */
static void repair_phi(Detours *d, const Inst *phi, Id target, IdMap *listed_in)
{
    Module *m = d->m;
    Numbers args = {0};
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        Id detour = hash_get(&d->labels, pair_key(phi->arg[i + 1], target));
        if (detour && id_get(listed_in, detour) == phi->id)
            continue;
        id_set(listed_in, detour, phi->id);
        PUSH(&m->scratch, args, phi->arg[i]);
        PUSH(&m->scratch, args, detour ? detour : phi->arg[i + 1]);
    }
    FOR_EACH_LISTED (source, &d->new_sources, target) {
        PUSH(&m->scratch, args, unused_value(m, phi->type));
        PUSH(&m->scratch, args, source);
    }
    set_args(m, phi, args.items, args.count);
}

void repair_phis(Detours *d)
{
    IdMap listed_in = id_map(d->m, &d->m->scratch);
    FOR_EACH (Id, target, d->targets) {
        for (const Inst *phi = def(d->m, *target); (phi = next_phi(d->m, phi));)
            repair_phi(d, phi, *target, &listed_in);
    }
}
