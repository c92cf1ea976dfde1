/* A SPIR-V phi lists a predecessor once however many edges come from it. LLVM wants one entry for
 * each edge, and older readers do not add them. A block in between leaves a single edge. */
#include "analysis/cfg.h"
#include "ir/operands.h"
#include "passes.h"
#include "transform/lower.h"

typedef struct Edges {
    Module *m;
    IdMap last_source;  /* by target: the offset of the last branch that was seen to name it */
    HashMap forwarders; /* by source label and target label */
    Numbers targets;
    IdMap is_listed;
} Edges;

static Id label_of(Module *m, const Inst *branch)
{
    const Cfg *cfg = cfg_of(m, function_of(m, branch));
    return word(cfg->items[block_of(cfg, branch)].label, 1);
}

static void add_forwarder(Edges *e, const Inst *branch, Id source, Id target)
{
    Module *m = e->m;
    Id forwarder = new_id(m);
    cursor_after(m, branch);
    EMIT_STATEMENT(m, SpvOpLabel, forwarder);
    EMIT_STATEMENT(m, SpvOpBranch, target);
    hash_set(&m->scratch, &e->forwarders, pair_key(source, target), forwarder);
    if (!id_get(&e->is_listed, target))
        PUSH(&m->scratch, e->targets, target);
    id_set(&e->is_listed, target, true);
}

static void split_branch(Edges *e, const Inst *branch)
{
    Module *m = e->m;
    if (op(branch) == SpvOpBranchConditional && word(branch, 2) != word(branch, 3))
        return;
    Id source = 0;
    FOR_EACH_TARGET (edge, m, branch) {
        Id target = word(branch, edge.at);
        const Inst *label = def(m, target);
        if (op(label) != SpvOpLabel || !find_function(m, label) || !next_phi(m, label))
            continue;
        if (id_get(&e->last_source, target) == offset_of(m, branch)) {
            source = label_of(m, branch);
            if (!hash_get(&e->forwarders, pair_key(source, target)))
                add_forwarder(e, branch, source, target);
        }
        id_set(&e->last_source, target, offset_of(m, branch));
    }
    if (!source)
        return;

    uint32_t *copy = edit_operands(m, branch);
    FOR_EACH_TARGET (edge, m, branch) {
        Id forwarder = hash_get(&e->forwarders, pair_key(source, copy[edge.at]));
        copy[edge.at] = forwarder ? forwarder : copy[edge.at];
    }
    report_rewrite(m, branch);
}

/* Some producers do repeat the predecessor. Its forwarder must appear once. */
static void update_phi(Edges *e, const Inst *phi, Id target, IdMap *listed_in)
{
    Module *m = e->m;
    Numbers args = {0};
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        Id forwarder = hash_get(&e->forwarders, pair_key(phi->arg[i + 1], target));
        if (forwarder && id_get(listed_in, forwarder) == phi->id)
            continue;
        id_set(listed_in, forwarder, phi->id);
        PUSH(&m->scratch, args, phi->arg[i]);
        PUSH(&m->scratch, args, forwarder ? forwarder : phi->arg[i + 1]);
    }
    set_args(m, phi, args.items, args.count);
}

void split_repeated_edges(Module *m)
{
    if (!has_op(m, SpvOpPhi))
        return;
    IdMap empty = id_map(m, &m->scratch), listed_in = empty;
    Edges e = {.m = m, .last_source = empty, .is_listed = empty};
    for (uint32_t opcode = SpvOpBranchConditional; opcode <= SpvOpSwitch; opcode++) {
        FOR_EACH_OP (branch, m, opcode)
            split_branch(&e, branch);
    }
    FOR_EACH (Id, target, e.targets) {
        for (const Inst *phi = def(m, *target); (phi = next_phi(m, phi));)
            update_phi(&e, phi, *target, &listed_in);
    }
}
