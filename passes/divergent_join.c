/* The vectorizer of Intel's CPU runtime looks for the place where the sides of a divergent branch
 * meet, and gives up early if both are long. A choice there between shared values then counts as
 * shared. An edge straight to that place, which is never taken, makes it look far enough. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/operands.h"
#include "passes.h"
#include "transform/hide.h"
#include "transform/report.h"

enum { HAS_LOOP = 1, HAS_WAIT = 2 };

typedef struct Fork {
    Module *m;
    const Function *function;
    Cfg *cfg;
    const uint8_t *contents; /* by block, made on demand */
    uint32_t block, join;

    HashMap detours;   /* by the labels of a branch and its side */
    IdLists shortcuts; /* by the label of a join: the detours that may go there */
    IdMap is_detoured; /* by the label of a side */
} Fork;

static bool is_join(const Fork *f, uint32_t block)
{
    if (f->join < f->cfg->count)
        return block == f->join;
    return !f->cfg->items[block].successors.count && is_empty_block(f->m, &f->cfg->items[block]);
}

/* Whether a side still needs several blocks to reach the join once its straight runs are merged. */
static bool is_long(const Fork *f, uint32_t block)
{
    enum { MAX_STEPS = 8 };
    for (int step = 0; step < MAX_STEPS; step++) {
        if (is_join(f, block))
            return false;
        BlockList successors = f->cfg->items[block].successors;
        if (is_loop_header(f->cfg, block) || ends_in_cut(f->cfg, block) || successors.count > 2)
            return true;
        FOR_EACH (uint32_t, next, successors) {
            if (is_join(f, *next))
                return false;
        }
        if (successors.count != 1)
            return successors.count;
        block = successors.items[0];
    }
    return true;
}

/* For each block, what the blocks that it dominates hold. */
static const uint8_t *find_contents(Module *m, Cfg *cfg)
{
    const DominatorTree *tree = dominator_tree(m, cfg, FORWARDS);
    uint8_t *contents = NEW(&m->scratch, uint8_t, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        uint8_t own = ends_in_wait(m, cfg, block)                             ? HAS_WAIT
                      : is_loop_header(cfg, block) || ends_in_cut(cfg, block) ? HAS_LOOP
                                                                              : 0;
        for (uint32_t at = block; at < cfg->count && own & ~contents[at]; at = tree->parent[at])
            contents[at] |= own;
    }
    return contents;
}

/* Without a loop, the optimizer flattens most sides into selects. With a barrier, the branch cannot
 * really diverge. */
static bool has_bad_sides(Fork *f)
{
    BlockList sides = f->cfg->items[f->block].successors;
    FOR_EACH (uint32_t, side, sides) {
        if (!is_long(f, *side))
            return false;
    }
    if (!f->contents)
        f->contents = find_contents(f->m, f->cfg);
    uint8_t contents = 0;
    FOR_EACH (uint32_t, side, sides) {
        if (dominates(dominator_tree(f->m, f->cfg, FORWARDS), *side, f->block))
            return false;
        contents |= f->contents[*side];
    }
    return contents == HAS_LOOP;
}

static void update_phi(Fork *f, const Inst *phi, Id label)
{
    Module *m = f->m;
    Numbers args = {0};
    for (uint32_t i = 0; i + 1 < arg_count(phi); i += 2) {
        Id detour = hash_get(&f->detours, pair_key(phi->arg[i + 1], label));
        PUSH(&m->scratch, args, phi->arg[i]);
        PUSH(&m->scratch, args, detour ? detour : phi->arg[i + 1]);
    }
    FOR_EACH_LISTED (detour, &f->shortcuts, label) {
        Id unused = undef(m, phi->type);
        PUSH(&m->scratch, args, unused);
        PUSH(&m->scratch, args, detour);
    }
    set_args(m, phi, args.items, args.count);
}

static void emit_return(Module *m, Id type)
{
    if (op(def(m, type)) == SpvOpTypeVoid)
        emit_statement_words(m, SpvOpReturn, NULL, 0);
    else
        EMIT_STATEMENT(m, SpvOpReturnValue, undef(m, type));
}

static void add_shortcut(Fork *f)
{
    Module *m = f->m;
    const Block *block = &f->cfg->items[f->block];
    Id side = word(f->cfg->items[block->successors.items[0]].label, 1);
    bool returns = f->join == f->cfg->count;
    Id detour = new_id(m), join = returns ? new_id(m) : word(f->cfg->items[f->join].label, 1);
    uint32_t *branch = edit_operands(m, block->terminator);
    FOR_EACH_TARGET (target, m, block->terminator)
        branch[target.at] = branch[target.at] == side ? detour : branch[target.at];
    hash_set(&m->scratch, &f->detours, pair_key(word(block->label, 1), side), detour);
    id_set(&f->is_detoured, side, true);
    list_add(&f->shortcuts, join, detour);

    cursor_after(m, block->terminator);
    EMIT_STATEMENT(m, SpvOpLabel, detour);
    Id never = hidden_false_anew(m);
    EMIT_STATEMENT(m, SpvOpBranchConditional, never, join, side);
    if (returns) {
        EMIT_STATEMENT(m, SpvOpLabel, join);
        emit_return(m, f->function->begin->type);
    }
    report_rewrite(m, block->terminator);
}

static void rewrite_function(Fork *f, const Function *function)
{
    Module *m = f->m;
    f->function = function;
    f->cfg = cfg_of(m, function);
    f->contents = NULL;
    for (f->block = 0; f->block < f->cfg->count; f->block++) {
        const Block *block = &f->cfg->items[f->block];
        if (block->successors.count < 2 || is_latch(f->cfg, f->block))
            continue;
        f->join = join_of(m, f->cfg, f->block);
        if (has_bad_sides(f) && variation_of(m, word(block->terminator, 1)) & DIVERGENT)
            add_shortcut(f);
    }
}

void shorten_divergent_joins(Module *m)
{
    Fork f = {m, .shortcuts.heads = id_map(m, &m->scratch), .is_detoured = id_map(m, &m->scratch)};
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(divided_functions(m), function->begin->id) && may_run(m, function))
            rewrite_function(&f, function);
    }
    if (!f.detours.count)
        return;
    FOR_EACH_OP (label, m, SpvOpLabel) {
        Id id = word(label, 1);
        if (id_get(&f.is_detoured, id) || id_get(&f.shortcuts.heads, id)) {
            for (const Inst *phi = label; (phi = next_phi(m, phi));)
                update_phi(&f, phi, id);
        }
    }
}
