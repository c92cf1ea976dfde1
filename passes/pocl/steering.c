#include "pocl/steering.h"
#include "analysis/dominance.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/control.h"
#include "transform/hide.h"
#include "transform/report.h"

/* The optimizer merges neither volatile loads of different types nor the blocks that they are in.
 */
void end_trust(Module *m, const Function *function, const Inst *culprit, const char *construct)
{
    if (!can_make_divergent_zero(m)) {
        report_left(m, culprit, NO_LOCAL_ID);
        return;
    }
    cursor_at_prologue(m, function);
    If branch = push_if(m, is_not_zero(m, divergent_zero(m)));
    load_hidden(m, constant(m, int_type(m, 8), 0));
    push_else(m, &branch);
    load_hidden(m, constant(m, int_type(m, 32), 0));
    pop_if(m, &branch);
    report_costly(m, culprit, construct);
}

/* The type of a volatile load that is all that the block does, or 0. */
static Id only_volatile_load(const Block *block)
{
    const Inst *first = next_inst(block->label);
    bool is_alone = is_volatile_load(first) && next_inst(first) == block->terminator;
    return is_alone && block->predecessors.count == 1 && block->successors.count == 1 ? first->type
                                                                                      : 0;
}

bool ends_trust(Module *m, const Cfg *cfg, const Block *block)
{
    if (block->successors.count != 2)
        return false;
    Id left = only_volatile_load(&cfg->items[block->successors.items[0]]);
    Id right = only_volatile_load(&cfg->items[block->successors.items[1]]);
    return left && right && left != right && is_visibly_divergent(m, test_of(block));
}

static Id hidden_true_anew(Module *m)
{
    return is_not_zero(m, load_hidden(m, constant(m, int_type(m, 32), 1)));
}

void emit_barrier(Module *m, Id scope)
{
    Id fence = constant(m, int_type(m, 32),
                        SpvMemorySemanticsSequentiallyConsistentMask |
                            SpvMemorySemanticsWorkgroupMemoryMask);
    EMIT_STATEMENT(m, SpvOpControlBarrier, scope, scope, fence);
}

void emit_group_barrier(Module *m)
{
    emit_barrier(m, constant(m, int_type(m, 32), SpvScopeWorkgroup));
}

/* PoCL before 7.0 stays with its fast method. Since both barriers are certain, it then copies
 * nothing for them. */
static void emit_fallback_loop(Module *m)
{
    NewLoop loop = push_loop(m);
    emit_group_barrier(m);
    break_if(m, &loop, hidden_true_anew(m));
    break_if(m, &loop, hidden_true_anew(m));
    pop_loop(m, &loop);
    emit_group_barrier(m);
}

void start_with_fallback_loop(Module *m, const Function *kernel)
{
    cursor_at_prologue(m, kernel);
    emit_fallback_loop(m);
}

void merge_returns(Module *m, const Function *function, uint32_t start)
{
    Cfg *cfg = cfg_of(m, function);
    Id last = new_id(m);
    for (uint32_t block = 0; block < cfg->count; block++) {
        const Inst *inst = cfg->items[block].terminator;
        if (op(inst) == SpvOpReturn &&
            (!start || dominates(dominator_tree(m, cfg, FORWARDS), start, block))) {
            cursor_before(m, inst);
            EMIT_STATEMENT(m, SpvOpBranch, last);
            remove_inst(m, inst);
        }
    }
    cursor_before(m, function->end);
    EMIT_STATEMENT(m, SpvOpLabel, last);
}

void end_with_fallback_loop(Module *m, const Function *kernel)
{
    merge_returns(m, kernel, 0);
    emit_fallback_loop(m);
    emit_return(m, 0);
}

/* The block leaves its loop or not by a volatile load of its own. */
static bool has_lasting_exit(const Module *m, const Cfg *cfg, uint32_t block)
{
    const Inst *test = is_exiting(cfg, block) ? def(m, test_of(&cfg->items[block])) : UNDEFINED;
    const Inst *load = op(test) == SpvOpINotEqual ? def(m, test->arg[0]) : UNDEFINED;
    return is_volatile_load(load) && load > cfg->items[block].label &&
           load < cfg->items[block].terminator;
}

static bool is_on_every_way_out(Module *m, Cfg *cfg, uint32_t block)
{
    const DominatorTree *tree = dominator_tree(m, cfg, BACKWARDS);
    return !is_reached(tree, 0) || dominates(tree, block, 0);
}

bool has_fallback_loop(Module *m, Cfg *cfg)
{
    const LoopTree *loops = loop_tree(m, cfg);
    for (uint32_t header = 0; header < cfg->count; header++) {
        const Block *block = &cfg->items[header];
        if (!is_loop_header(loops, header) || loops->innermost[header]->parent ||
            op(next_inst(block->label)) != SpvOpControlBarrier ||
            !has_lasting_exit(m, cfg, header) || !is_on_every_way_out(m, cfg, header))
            continue;
        FOR_EACH (uint32_t, next, block->successors) {
            if (*next != header && loops->innermost[*next] == loops->innermost[header] &&
                has_lasting_exit(m, cfg, *next))
                return true;
        }
    }
    return false;
}
