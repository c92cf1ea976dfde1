#include "pocl/gates.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/layout.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/operands.h"
#include "transform/detours.h"
#include "transform/hide.h"
#include "transform/report.h"

typedef struct Gate {
    const Loop *loop;
    const Block *entering, *exiting, *exit;
    Id start, join;
    Cursor phis; /* in the join */
} Gate;

typedef struct Gates {
    Module *m;
    Cfg *cfg;
    Gate **around;  /* by block */
    HashMap joined; /* by value from a loop: its phi in the join */
} Gates;

/* The loop and those in it must be plain, with no barrier, and values that a phi can carry. */
static bool note_block(Gates *g, Gate *gate, uint32_t number)
{
    Module *m = g->m;
    const Block *block = &g->cfg->items[number];
    if (is_loop_header(g->cfg->loops, number) && !only_exit_test(m, g->cfg, number))
        return false;
    FOR_EACH (uint32_t, source, block->predecessors) {
        if (g->around[*source] == gate)
            continue;
        if (g->around[*source])
            return false;
        gate->entering = &g->cfg->items[*source];
    }
    FOR_EACH (uint32_t, next, block->successors) {
        if (g->around[*next] != gate) {
            gate->exiting = block;
            gate->exit = &g->cfg->items[*next];
        }
    }
    FOR_EACH_IN_BLOCK (inst, block) {
        bool has_value = has_typed_result(inst) && !is_void(m, inst->type);
        if (may_wait(m, inst) || (has_value && (layout_of(m, inst->type).is_opaque ||
                                                has_unreadable_mention(m, inst->id))))
            return false;
    }
    return true;
}

/* Inside another `if`, a gate would change how that one ends, and might itself be mistrusted. */
static bool can_have_gate(Module *m, Cfg *cfg, const Loop *loop)
{
    return loop && dominates(dominator_tree(m, cfg, BACKWARDS), loop->header, 0);
}

static bool find_gates(Gates *g, const bool *marks)
{
    Module *m = g->m;
    Cfg *cfg = g->cfg;
    const LoopTree *loops = loop_tree(m, cfg);
    const Loop **outermost = NEW(&m->scratch, const Loop *, cfg->count);
    Gate **by_header = NEW(&m->scratch, Gate *, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        const Loop *loop = loops->innermost[block];
        outermost[block] = loop && loop->parent ? outermost[loop->parent->header] : loop;
        loop = outermost[block];
        if (marks[block] && !can_have_gate(m, cfg, loop))
            return false;
        if (marks[block] && !by_header[loop->header]) {
            by_header[loop->header] = NEW(&m->scratch, Gate, 1);
            by_header[loop->header]->loop = loop;
        }
    }
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (loops->innermost[block] && !outermost[block])
            return false; /* it comes before a block that dominates it */
        g->around[block] = outermost[block] ? by_header[outermost[block]->header] : NULL;
    }
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (g->around[block] && !note_block(g, g->around[block], block))
            return false;
    }
    return !g->around[0];
}

/* The gate of the loop that an operand comes out of, or null. */
static const Gate *gate_passed_by(const Gates *g, const Function *function, uint32_t block,
                                  const Inst *user, uint32_t index)
{
    const Inst *value = def(g->m, word(user, index));
    if (word_kind(g->m, user, index) != WORD_ID || !has_typed_result(value) ||
        !is_inside(function, value) || value < function->entry)
        return NULL;
    const Gate *gate = g->around[block_of(g->cfg, value)];
    return gate == g->around[block] ? NULL : gate;
}

/* The phi after a gate would make such a value look divergent, to every driver. */
static bool hides_uniform_value(const Gates *g, const Function *function)
{
    for (uint32_t block = 0; block < g->cfg->count; block++) {
        FOR_EACH_IN_BLOCK (user, &g->cfg->items[block]) {
            for (uint32_t i = first_operand(user); i < word_count(user); i++) {
                if (gate_passed_by(g, function, block, user, i) &&
                    !may_diverge(g->m, word(user, i)))
                    return true;
            }
        }
    }
    return false;
}

static Id begin_block_on_edge(Module *m, const Block *source, const Block *target)
{
    Id label = new_id(m);
    rename_block(m, source->terminator, target, label);
    for (const Inst *phi = next_phi(m, target->label); phi; phi = next_phi(m, phi))
        rename_block(m, phi, source, label);
    cursor_after(m, source->terminator);
    EMIT_STATEMENT(m, SpvOpLabel, label);
    return label;
}

static void begin_gate(Module *m, Gate *gate, const Block *header)
{
    gate->join = begin_block_on_edge(m, gate->exiting, gate->exit);
    gate->phis = edits(m)->cursor;
    cursor_after(m, gate->exiting->terminator);
    EMIT_STATEMENT(m, SpvOpBranch, label_id(gate->exit));

    gate->start = begin_block_on_edge(m, gate->entering, header);
    EMIT_STATEMENT(m, SpvOpBranchConditional, is_not_zero(m, divergent_zero(m)), gate->join,
                   label_id(header));
    report_rewrite(m, header->label);
}

static Id joined_value(Gates *g, const Gate *gate, Id value)
{
    Module *m = g->m;
    if (!hash_get(&g->joined, value)) {
        Id type = type_of(m, value), unused = unused_value(m, type);
        edits(m)->cursor = gate->phis;
        hash_set(&m->scratch, &g->joined, value,
                 EMIT(m, SpvOpPhi, type, value, label_id(gate->exiting), unused, gate->start));
    }
    return hash_get(&g->joined, value);
}

/* A loop no longer dominates what follows it. */
static void use_joined_values(Gates *g, const Function *function, uint32_t block)
{
    Module *m = g->m;
    FOR_EACH_IN_BLOCK (user, &g->cfg->items[block]) {
        for (uint32_t i = first_operand(user); i < word_count(user); i++) {
            const Gate *gate = gate_passed_by(g, function, block, user, i);
            if (gate)
                edit_operands(m, user)[i] = joined_value(g, gate, word(user, i));
        }
    }
}

bool put_behind_gates(Module *m, const Function *function, const bool *marks)
{
    Cfg *cfg = cfg_of(m, function);
    Gates g = {m, cfg, .around = NEW(&m->scratch, Gate *, cfg->count)};
    if (!can_make_divergent_zero(m) || !find_gates(&g, marks) || hides_uniform_value(&g, function))
        return false;
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (g.around[block] && g.around[block]->loop->header == block)
            begin_gate(m, g.around[block], &cfg->items[block]);
    }
    for (uint32_t block = 0; block < cfg->count; block++)
        use_joined_values(&g, function, block);
    return true;
}
